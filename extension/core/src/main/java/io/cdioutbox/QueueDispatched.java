package io.cdioutbox;

/**
 * A CDI event that the outbox fires after it has delivered events from a queue, and about once a second while it keeps
 * delivering. Observe it with a plain observer. An exception from the observer is logged and changes nothing.
 *
 * @param count the number of events that this node has delivered from the queue since the last such event
 */
@ProvidedByOutbox
public record QueueDispatched(String queue, int count) {}
