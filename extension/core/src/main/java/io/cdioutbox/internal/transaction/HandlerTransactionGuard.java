package io.cdioutbox.internal.transaction;

import jakarta.transaction.Status;
import jakarta.transaction.Synchronization;
import jakarta.transaction.TransactionSynchronizationRegistry;

/**
 * Keeps a handler from ending the transaction that it was called in. A commit would store its writes without the
 * acknowledgement, and a new transaction the acknowledgement without its writes. The transaction's thread owns it.
 */
final class HandlerTransactionGuard implements Synchronization {
    private final TransactionSynchronizationRegistry registry;
    private boolean returned;

    HandlerTransactionGuard(TransactionSynchronizationRegistry registry) {
        this.registry = registry;
    }

    /** Runs the handler, and returns whether its transaction can still commit. Throws if the handler began another. */
    boolean survives(Runnable handler) {
        registry.putResource(HandlerTransactionGuard.class, this);
        registry.registerInterposedSynchronization(this);
        handler.run();
        returned = true;
        boolean active = registry.getTransactionStatus() == Status.STATUS_ACTIVE;
        if (active && registry.getResource(HandlerTransactionGuard.class) != this) {
            throw refusal();
        }
        return active;
    }

    @Override
    public void beforeCompletion() {
        if (!returned) {
            registry.setRollbackOnly();
            throw refusal();
        }
    }

    @Override
    public void afterCompletion(int status) {}

    private static IllegalStateException refusal() {
        return new IllegalStateException("A handler may not commit or roll back its transaction, since its writes must"
                + " commit with the acknowledgement. To roll back, throw. To manage transactions yourself, declare"
                + " @Durable(transactional = false).");
    }
}
