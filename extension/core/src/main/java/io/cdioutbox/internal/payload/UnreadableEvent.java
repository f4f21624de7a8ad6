package io.cdioutbox.internal.payload;

import io.cdioutbox.DeadLetter;

/** A stored event that this node cannot turn back into what was fired. The message quotes none of its values. */
public final class UnreadableEvent extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final DeadLetter.Reason reason;
    private final boolean hopeless;

    public UnreadableEvent(DeadLetter.Reason reason, boolean hopeless, String message) {
        super(message);
        this.reason = reason;
        this.hopeless = hopeless;
    }

    /** The reason to give if the event becomes a dead letter. */
    public DeadLetter.Reason reason() {
        return reason;
    }

    /** Whether neither a retry nor another version of the application could read it. */
    public boolean hopeless() {
        return hopeless;
    }
}
