package io.cdioutbox.weld;

import jakarta.transaction.Synchronization;
import jakarta.transaction.TransactionSynchronizationRegistry;

/** A synchronization of the application's. */
record BeforeCompletion(Runnable action) implements Synchronization {

    /** Runs the action in an interposed synchronization, which this many others register one after another. */
    static void nested(int others, TransactionSynchronizationRegistry registry, Runnable action) {
        registry.registerInterposedSynchronization(
                new BeforeCompletion(others == 0 ? action : () -> nested(others - 1, registry, action)));
    }

    @Override
    public void beforeCompletion() {
        action.run();
    }

    @Override
    public void afterCompletion(int status) {}
}
