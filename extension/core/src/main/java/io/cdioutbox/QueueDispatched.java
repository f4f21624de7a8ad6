package io.cdioutbox;

/**
 * A CDI event, fired after a run of a queue that delivered something, and about once a second during a long run.
 *
 * @param queue the queue's name
 * @param count the events delivered since the last such event
 */
@ProvidedByOutbox
public record QueueDispatched(String queue, int count) {}
