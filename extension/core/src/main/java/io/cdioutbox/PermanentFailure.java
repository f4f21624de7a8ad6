package io.cdioutbox;

/**
 * Throw this from a handler when no retry can help, as after an HTTP 400. The handler's transaction rolls back, and the
 * event becomes a {@link DeadLetter} at once. It also works when another exception wraps it.
 */
public class PermanentFailure extends RuntimeException {
    private static final long serialVersionUID = 1;

    /** The message is stored with the dead letter. */
    public PermanentFailure(String message) {
        super(message);
    }

    /** The message and the cause's stack trace are stored with the dead letter. */
    public PermanentFailure(String message, Throwable cause) {
        super(message, cause);
    }
}
