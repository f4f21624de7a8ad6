package io.cdioutbox.internal.store;

import java.time.Duration;
import java.util.function.Supplier;

/** Runs work in a transaction that the store's statements, and the application's, join. */
public interface Transactions {
    /** That of a transaction which {@link #inAny} begins. */
    Duration TIMEOUT = Duration.ofMinutes(1);

    /**
     * Begins a transaction, runs the work and commits. If the work throws, rolls back and throws the same.
     *
     * @throws CommitFailed if the work returned and the transaction did not commit, or may not have
     */
    <T> T inNew(Duration timeout, Supplier<T> work);

    /**
     * As {@link #inNew(Duration, Supplier)}, with a step that follows all that the work has left for the commit to do.
     * If that step throws, rolls back and throws the same. The default is for transactions that leave nothing.
     */
    default void inNew(Duration timeout, Runnable work, Runnable last) {
        inNew(timeout, () -> {
            work.run();
            last.run();
            return true;
        });
    }

    /** Whether the calling thread has a transaction, doomed or not. */
    boolean isActive();

    /** Whether the calling thread's transaction can only roll back. */
    boolean isDoomed();

    /** Runs the work in the calling thread's transaction, or else in a new one. */
    default <T> T inAny(Supplier<T> work) {
        return isActive() ? work.get() : inNew(TIMEOUT, work);
    }

    /** A transaction whose work was done did not commit. */
    final class CommitFailed extends RuntimeException {
        private static final long serialVersionUID = 1;

        public CommitFailed(Throwable cause) {
            super("The transaction did not commit", cause);
        }
    }
}
