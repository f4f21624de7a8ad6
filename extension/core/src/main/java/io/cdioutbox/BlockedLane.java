package io.cdioutbox;

/**
 * A {@linkplain Ordering lane} whose events wait because the first of them has failed.
 *
 * @param head the event that has failed
 * @param behind the number of events that wait for it
 */
@ProvidedByOutbox
public record BlockedLane(WaitingEvent head, long behind) {}
