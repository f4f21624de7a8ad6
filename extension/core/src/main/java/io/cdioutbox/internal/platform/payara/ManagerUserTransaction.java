package io.cdioutbox.internal.platform.payara;

import jakarta.transaction.HeuristicMixedException;
import jakarta.transaction.HeuristicRollbackException;
import jakarta.transaction.NotSupportedException;
import jakarta.transaction.RollbackException;
import jakarta.transaction.SystemException;
import jakarta.transaction.TransactionManager;
import jakarta.transaction.UserTransaction;

/**
 * A {@code UserTransaction} that calls the transaction manager directly. {@code @Transactional} disables the server's own
 * one during a call. When calls on one bean overlap, it may fail to enable it again, and a worker thread then loses it
 * for good.
 */
record ManagerUserTransaction(TransactionManager manager) implements UserTransaction {

    @Override
    public void begin() throws NotSupportedException, SystemException {
        manager.begin();
        updateComponent();
    }

    @Override
    public void commit()
            throws RollbackException, HeuristicMixedException, HeuristicRollbackException, SystemException {
        try {
            manager.commit();
        } finally {
            updateComponent();
        }
    }

    @Override
    public void rollback() throws SystemException {
        try {
            manager.rollback();
        } finally {
            updateComponent();
        }
    }

    @Override
    public void setRollbackOnly() throws SystemException {
        manager.setRollbackOnly();
    }

    @Override
    public int getStatus() throws SystemException {
        return manager.getStatus();
    }

    @Override
    public void setTransactionTimeout(int seconds) throws SystemException {
        manager.setTransactionTimeout(seconds);
    }

    /**
     * The application's own connections join the transaction last recorded on their component, not the thread's.
     * Without this, what a handler writes through plain JDBC would be in autocommit.
     */
    private void updateComponent() {
        ServerInternals.call(manager, "preInvokeTx", false);
    }
}
