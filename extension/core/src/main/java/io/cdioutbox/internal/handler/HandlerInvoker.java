package io.cdioutbox.internal.handler;

import io.cdioutbox.DeadLetter;
import io.cdioutbox.StoreId;
import io.cdioutbox.internal.store.Row;
import java.util.List;
import java.util.function.Consumer;

/** The application's side of a handler. */
public interface HandlerInvoker {

    /**
     * Deserializes the events of rows that have their bodies, and sets up the handler's context. Within that context it
     * passes the call of the handler to {@code caller}, which wraps it in a transaction if need be.
     *
     * @throws Failed if an event cannot be read; the call throws it if the handler throws
     */
    void invoke(List<Row> rows, Consumer<Runnable> caller);

    /**
     * Sets up what all calls in one shared transaction need, and runs {@code group}, which begins and ends that
     * transaction. Returns false instead, if it could not keep the events of a group apart.
     */
    default boolean share(Consumer<SharedCalls> group) {
        return false;
    }

    /** Called after the rows of a batch that ran with no transaction were deleted. Must not throw. */
    default void acknowledged(List<Row> rows) {}

    /** The store to which the events cross cannot be used. Their queue waits for the next poll, and nothing is counted. */
    final class TargetUnavailable extends RuntimeException {
        private static final long serialVersionUID = 1;

        public TargetUnavailable(StoreId target, Throwable cause) {
            super("they cross to the " + target + ", which cannot be used", cause, false, false);
        }
    }

    /** Carries the cause of a failed attempt, which may be a checked exception. */
    final class Failed extends RuntimeException {
        private static final long serialVersionUID = 1;

        private final DeadLetter.Reason reason;
        private final boolean hopeless;

        /** A failure is {@code hopeless} if neither a retry nor another version of the application could fix it. */
        public Failed(Throwable cause, DeadLetter.Reason reason, boolean hopeless) {
            super(null, cause, false, false);
            this.reason = reason;
            this.hopeless = hopeless;
        }

        public DeadLetter.Reason reason() {
            return reason;
        }

        public boolean hopeless() {
            return hopeless;
        }
    }
}
