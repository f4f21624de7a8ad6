package io.cdioutbox;

/**
 * A lane that waits because its first event has failed.
 *
 * @param head the event that has failed
 * @param behind the number of events that wait for it
 */
@ProvidedByOutbox
public record BlockedLane(WaitingEvent head, long behind) {}
