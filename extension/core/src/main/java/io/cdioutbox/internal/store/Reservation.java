package io.cdioutbox.internal.store;

/**
 * The right of one node to call the handlers of a queue that has a rate.
 *
 * @param until no call of that node starts later than this, in milliseconds since the epoch
 */
public record Reservation(String node, long until) {}
