package io.cdioutbox;

import java.util.List;

/**
 * What {@link Outbox#erase} has deleted. An event counts once for each of its handlers.
 *
 * @param waiting the events that had not been delivered yet
 * @param deadLetters the dead letters
 * @param history the delivered events
 * @param archive the rows of the archive table
 * @param beyondReach describes each other place to which this node's settings send the store's events: directories of
 *     archive files, the {@code ArchiveSink} bean, and stores in which handlers run. Nothing was deleted there.
 */
@ProvidedByOutbox
public record Erasure(long waiting, long deadLetters, long history, long archive, List<String> beyondReach) {
    /** The sum of the four counts. */
    public long total() {
        return waiting + deadLetters + history + archive;
    }
}
