package io.cdioutbox.internal.transaction;

import io.cdioutbox.internal.platform.Platform;
import io.cdioutbox.internal.store.StoreException;
import io.cdioutbox.internal.store.Transactions;
import jakarta.transaction.NotSupportedException;
import jakarta.transaction.Status;
import jakarta.transaction.SystemException;
import jakarta.transaction.TransactionSynchronizationRegistry;
import jakarta.transaction.UserTransaction;
import java.time.Duration;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The outbox's own transactions, on JTA. */
public final class JtaTransactions implements Transactions {
    private final Platform platform;

    public JtaTransactions(Platform platform) {
        this.platform = platform;
    }

    @Override
    public <T> T inNew(Duration timeout, Supplier<T> work) {
        return inNew(timeout, work, Runnable::run);
    }

    private <T> T inNew(Duration timeout, Supplier<T> work, Executor ending) {
        UserTransaction transaction = platform.userTransaction();
        begin(transaction, timeout);
        try {
            T result = work.get();
            ending.execute(() -> commit(transaction));
            return result;
        } catch (RuntimeException | Error e) {
            try {
                ending.execute(() -> rollBack(transaction, e));
            } catch (RuntimeException | Error hasNoContext) {
                rollBack(transaction, e);
            }
            throw e;
        }
    }

    private static void commit(UserTransaction transaction) {
        try {
            transaction.commit();
        } catch (Exception e) {
            throw new CommitFailed(e);
        }
    }

    @Override
    public void inNew(Duration timeout, Runnable work, Runnable last, Executor ending) {
        var step = new LastStep(last);
        Supplier<Boolean> guarded = () -> {
            TransactionSynchronizationRegistry registry = platform.transactionRegistry();
            if (new HandlerTransactionGuard(registry).survives(work)) {
                BeforeCommitSteps.of(registry).endWith(step);
            }
            return true;
        };
        try {
            inNew(timeout, guarded, ending);
        } catch (CommitFailed e) {
            step.rethrow();
            throw e;
        }
        step.rethrow();
        if (!step.ran) {
            throw new CommitFailed(
                    new IllegalStateException(
                            "The transaction manager ended a transaction without"
                                    + " calling a synchronization that was registered during beforeCompletion. The outbox needs that."));
        }
    }

    @Override
    public boolean isActive() {
        return status() != Status.STATUS_NO_TRANSACTION;
    }

    @Override
    public boolean isDoomed() {
        return status() != Status.STATUS_ACTIVE;
    }

    @Override
    public Set<String> erasedByHandler() {
        return platform.transactionRegistry().getResource(Erased.class) instanceof Erased erased
                ? erased.deliveryIds()
                : Set.of();
    }

    /** Adds to {@link #erasedByHandler}, if the calling thread's transaction is a handler's. */
    public void noteErased(String deliveryId) {
        if (isHandlersOwn()) {
            var ids = new HashSet<>(erasedByHandler());
            ids.add(deliveryId);
            platform.transactionRegistry().putResource(Erased.class, new Erased(ids));
        }
    }

    private record Erased(Set<String> deliveryIds) {}

    /** Runs {@code step} just before the calling thread's transaction commits, if it has one. */
    public void beforeCommit(Runnable step) {
        if (status() == Status.STATUS_ACTIVE) {
            BeforeCommitSteps.of(platform.transactionRegistry()).add(step);
        }
    }

    /** Runs {@code action} once the calling thread's transaction has committed, or now if it has none. */
    public void afterCommit(Runnable action) {
        if (status() != Status.STATUS_ACTIVE) {
            action.run();
            return;
        }
        platform.transactionRegistry().registerInterposedSynchronization((AfterCommit) action::run);
    }

    /** Runs work that starts with no transaction, and fails it if it leaves one open for the worker's next statements. */
    public void leavingNoneOpen(Runnable work) {
        boolean leftOpen;
        try {
            work.run();
        } finally {
            leftOpen = rollBackIfOpen();
        }
        if (leftOpen) {
            throw new IllegalStateException(
                    "A transaction was begun and left open, and has been rolled back. Commit it before returning.");
        }
    }

    private boolean rollBackIfOpen() {
        if (!isActive()) {
            return false;
        }
        try {
            platform.userTransaction().rollback();
            return true;
        } catch (SystemException e) {
            throw new IllegalStateException("A transaction was left open, and could not be rolled back", e);
        }
    }

    /** Whether the calling thread's transaction is the one in which the outbox has called a handler. */
    public boolean isHandlersOwn() {
        return status() == Status.STATUS_ACTIVE
                && platform.transactionRegistry().getResource(HandlerTransactionGuard.class) != null;
    }

    /** Identifies the calling thread's transaction, if it has one. */
    Optional<Object> key() {
        return Optional.ofNullable(platform.transactionRegistry().getTransactionKey());
    }

    private int status() {
        return platform.transactionRegistry().getTransactionStatus();
    }

    private static void begin(UserTransaction transaction, Duration timeout) {
        try {
            transaction.setTransactionTimeout(
                    (int) Math.min(Integer.MAX_VALUE, timeout.plusMillis(999).toSeconds()));
            try {
                transaction.begin();
            } finally {
                // The timeout stays set on the thread, which may be one of the application's.
                transaction.setTransactionTimeout(0);
            }
        } catch (NotSupportedException | SystemException e) {
            throw new StoreException(StoreException.Kind.UNREACHABLE, "No transaction could be begun", e);
        }
    }

    private void rollBack(UserTransaction transaction, Throwable cause) {
        try {
            if (isActive()) {
                transaction.rollback();
            }
        } catch (SystemException | RuntimeException e) {
            cause.addSuppressed(e);
        }
    }

    /**
     * Catches what a step throws, to throw it after the commit. The transaction manager would log it, and wrap or drop
     * it.
     */
    private final class LastStep implements Runnable {
        private final Runnable step;
        private boolean ran;
        private @Nullable Throwable thrown;

        LastStep(Runnable step) {
            this.step = step;
        }

        @Override
        public void run() {
            ran = true;
            try {
                step.run();
            } catch (RuntimeException | Error e) {
                thrown = e;
                platform.transactionRegistry().setRollbackOnly();
            }
        }

        void rethrow() {
            if (thrown instanceof RuntimeException e) {
                throw e;
            }
            if (thrown instanceof Error e) {
                throw e;
            }
        }
    }
}
