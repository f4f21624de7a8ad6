package io.cdioutbox.internal.store;

import java.util.List;

/**
 * One queue's part of a read that serves several: the first rows of some lanes, by lane and then id.
 *
 * @param lanes ordered lanes, which ascend, or only {@link Lanes#UNORDERED}
 * @param firstId the lowest id to read
 * @param shards of these, the unordered rows are read. For ordered lanes it is {@link Shards#ALL}.
 */
public record QueuePage(String queue, List<Long> lanes, long firstId, Shards shards, int limit) {}
