package io.cdioutbox.internal.publish;

import io.cdioutbox.internal.platform.Platform;
import io.cdioutbox.internal.runtime.OutboxRuntime;
import io.cdioutbox.internal.store.EventWriter;
import io.cdioutbox.internal.store.Hint;
import io.cdioutbox.internal.transaction.BeforeCommitSteps;
import jakarta.enterprise.event.Event;
import jakarta.enterprise.inject.spi.BeanManager;
import jakarta.transaction.Status;
import jakarta.transaction.TransactionSynchronizationRegistry;
import java.util.Collection;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** Ties storing to the caller's JTA transaction: there must be one, and it rolls back if storing fails. */
public final class TransactionalWriter {
    private final Platform platform;
    private final OutboxRuntime lifecycle;
    private final EventWriter intake;
    private final Event<PendingRows> stored;
    private final Consumer<Collection<Hint>> wake;

    public TransactionalWriter(
            Platform platform,
            OutboxRuntime lifecycle,
            EventWriter intake,
            BeanManager beans,
            Consumer<Collection<Hint>> wake) {
        this.platform = platform;
        this.lifecycle = lifecycle;
        this.intake = intake;
        this.stored = beans.getEvent().select(PendingRows.class);
        this.wake = wake;
    }

    /** Returns what {@code storing} does. In a transaction that can only roll back it is skipped, and counts as true. */
    boolean store(Object event, Predicate<PendingRows> storing) {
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
        return orRollBack(registry, () -> storing.test(pendingRows(registry)));
    }

    /** Joins the calling thread's transaction now, so that a later {@code fire} asks for no connection. */
    public void join() {
        TransactionSynchronizationRegistry registry = platform.transactionRegistry();
        if (registry.getTransactionStatus() == Status.STATUS_ACTIVE) {
            orRollBack(registry, () -> {
                pendingRows(registry);
                return true;
            });
        }
    }

    /** Inserts what the calling thread's transaction has fired so far, if it has one that can commit. */
    void flush() {
        TransactionSynchronizationRegistry registry = platform.transactionRegistry();
        if (registry.getTransactionStatus() == Status.STATUS_ACTIVE
                && registry.getResource(this) instanceof PendingRows pending) {
            orRollBack(registry, () -> {
                pending.flush();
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

    private PendingRows pendingRows(TransactionSynchronizationRegistry registry) {
        if (registry.getResource(this) instanceof PendingRows pending) {
            return pending;
        }
        lifecycle.awaitDatabase();
        var pending = new PendingRows(intake, registry, wake);
        registry.registerInterposedSynchronization(pending);
        registry.putResource(this, pending);
        BeforeCommitSteps.of(registry).add(pending::complete);
        stored.fire(pending);
        return pending;
    }
}
