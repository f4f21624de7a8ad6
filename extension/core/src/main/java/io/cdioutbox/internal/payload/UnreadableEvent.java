package io.cdioutbox.internal.payload;

import io.cdioutbox.DeadLetter;

/**
 * A stored event that this node cannot deserialize. The message quotes none of its values. A stored failure records the
 * name of this class, so it must not be moved or renamed.
 */
public final class UnreadableEvent extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final DeadLetter.Reason reason;
    private final boolean hopeless;

    UnreadableEvent(DeadLetter.Reason reason, boolean hopeless, String message) {
        super(message);
        this.reason = reason;
        this.hopeless = hopeless;
    }

    /** The reason to give if the event becomes a dead letter. */
    public DeadLetter.Reason reason() {
        return reason;
    }

    /** True if no retry and no other version of the application could read it. */
    public boolean hopeless() {
        return hopeless;
    }
}
