package io.cdioutbox.internal.transaction;

import jakarta.transaction.Status;
import jakarta.transaction.Synchronization;

/** Runs an action once its transaction has committed, and never after a rollback. */
public interface AfterCommit extends Synchronization {
    void committed();

    @Override
    default void beforeCompletion() {}

    @Override
    default void afterCompletion(int status) {
        if (status == Status.STATUS_COMMITTED) {
            committed();
        }
    }
}
