package io.cdioutbox.internal.publish;

import io.cdioutbox.internal.platform.Platform;
import io.cdioutbox.internal.runtime.StoreRuntime;
import io.cdioutbox.internal.transaction.BeforeCommitSteps;
import jakarta.enterprise.event.Event;
import jakarta.transaction.Status;
import jakarta.transaction.TransactionSynchronizationRegistry;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** Stores events in the caller's JTA transaction. There must be one, and it is rolled back if storing fails. */
public final class TransactionalWriter {
    private final Platform platform;
    private final SecondDataSource secondDataSource;
    private final Event<PendingRows> afterSuccess;

    /** Each transaction's rows are fired through {@code afterSuccess}, to the observer that wakes the relay. */
    public TransactionalWriter(Platform platform, SecondDataSource secondDataSource, Event<PendingRows> afterSuccess) {
        this.platform = platform;
        this.secondDataSource = secondDataSource;
        this.afterSuccess = afterSuccess;
    }

    /**
     * Returns the result of {@code storing}. In a transaction that can only roll back, it skips that and returns true.
     */
    boolean store(Object event, Supplier<StoreRuntime> store, Predicate<PendingRows> storing) {
        TransactionSynchronizationRegistry registry = platform.transactionRegistry();
        int status = registry.getTransactionStatus();
        if (status == Status.STATUS_MARKED_ROLLBACK) {
            return true;
        }
        if (status != Status.STATUS_ACTIVE) {
            throw new IllegalStateException(
                    event.getClass().getName() + " is stored in the transaction that fires it, but "
                            + (status == Status.STATUS_NO_TRANSACTION
                                    ? "there is no active JTA transaction. Put @Transactional on the method that fires it."
                                    : "that JTA transaction has ended or timed out. To fire after it, use a method that is"
                                            + " @Transactional(REQUIRES_NEW)."));
        }
        return orRollBack(registry, () -> storing.test(pendingRows(registry, store.get())));
    }

    /**
     * Returns the result of {@code cancelling}. In a transaction that can only roll back, it skips that and returns false.
     */
    boolean cancel(StoreRuntime store, Predicate<PendingRows> cancelling) {
        TransactionSynchronizationRegistry registry = platform.transactionRegistry();
        int status = registry.getTransactionStatus();
        if (status == Status.STATUS_MARKED_ROLLBACK) {
            return false;
        }
        if (status != Status.STATUS_ACTIVE) {
            throw new IllegalStateException(
                    "cancel is part of the caller's JTA transaction, but that has ended or timed"
                            + " out. To cancel after it, use a method that is @Transactional(REQUIRES_NEW).");
        }
        return orRollBack(registry, () -> cancelling.test(pendingRows(registry, store)));
    }

    /** Joins the calling thread's transaction now, so that a later {@code fire} asks for no connection. */
    public void join(StoreRuntime store) {
        ifActive(registry -> pendingRows(registry, store));
    }

    /** Inserts what the calling thread's transaction has fired so far, if it has one that can commit. */
    public void flush(StoreRuntime store) {
        ifActive(registry -> {
            if (registry.getResource(store) instanceof PendingRows pending) {
                pending.flush();
            }
        });
    }

    /** For a failure to fire that the caller may catch. */
    void setRollbackOnly() {
        ifActive(TransactionSynchronizationRegistry::setRollbackOnly);
    }

    private void ifActive(Consumer<TransactionSynchronizationRegistry> work) {
        TransactionSynchronizationRegistry registry = platform.transactionRegistry();
        if (registry.getTransactionStatus() == Status.STATUS_ACTIVE) {
            orRollBack(registry, () -> {
                work.accept(registry);
                return true;
            });
        }
    }

    /** The caller may catch what this throws, and must still not commit without its events. */
    private static boolean orRollBack(TransactionSynchronizationRegistry registry, BooleanSupplier work) {
        try {
            return work.getAsBoolean();
        } catch (RuntimeException | Error e) {
            registry.setRollbackOnly();
            throw e;
        }
    }

    private PendingRows pendingRows(TransactionSynchronizationRegistry registry, StoreRuntime store) {
        if (registry.getResource(store) instanceof PendingRows pending) {
            return pending;
        }
        store.awaitDatabase();
        PendingRows pending = secondDataSource.firing(store, () -> new PendingRows(store, registry));
        registry.registerInterposedSynchronization(pending);
        registry.putResource(store, pending);
        BeforeCommitSteps.of(registry).add(pending::complete);
        afterSuccess.fire(pending);
        return pending;
    }
}
