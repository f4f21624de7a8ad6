package io.cdioutbox.internal.store;

import java.time.Duration;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.function.Supplier;

/** Runs work in a transaction that the store's statements, and the application's, join. */
public interface Transactions {
    /** The timeout of a transaction that {@link #inAny} begins. */
    Duration TIMEOUT = Duration.ofMinutes(1);

    /**
     * Begins a transaction, runs the work and commits. If the work throws, rolls back and throws the same.
     *
     * @throws CommitFailed if the work returned and the transaction did not commit, or may not have
     */
    <T> T inNew(Duration timeout, Supplier<T> work);

    /**
     * As {@link #inNew(Duration, Supplier)}, but runs {@code last} just before the commit, after anything that the work
     * has deferred until then, such as a JPA flush. If {@code last} throws, rolls back and throws the same.
     */
    default void inNew(Duration timeout, Runnable work, Runnable last) {
        inNew(timeout, work, last, Runnable::run);
    }

    /**
     * {@code ending} is given the commit or the rollback, and must run it on the calling thread. The default suits
     * transactions that defer nothing.
     */
    default void inNew(Duration timeout, Runnable work, Runnable last, Executor ending) {
        inNew(timeout, () -> {
            work.run();
            last.run();
            return true;
        });
    }

    /** Whether the calling thread has a transaction, even one that is marked for rollback. */
    boolean isActive();

    /** Whether the calling thread's transaction can only roll back. */
    boolean isDoomed();

    /** The ids of the running deliveries that their own handler has erased, in the calling thread's transaction. */
    default Set<String> erasedByHandler() {
        return Set.of();
    }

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
