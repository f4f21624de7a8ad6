package io.cdioutbox;

/**
 * A broker's message from which this application cannot read an event. Nothing was fired. The message may still be valid,
 * as when its sender has a newer version of the event, so do not acknowledge it unless you have kept a copy.
 *
 * @see Outbox#receive
 */
public final class UnreadableMessage extends IllegalArgumentException {
    private static final long serialVersionUID = 1;

    /** The problem should give the remedy, and must not quote the message's data. */
    public UnreadableMessage(String problem) {
        super(problem);
    }

    /** The same, with a cause. */
    public UnreadableMessage(String problem, Throwable cause) {
        super(problem, cause);
    }
}
