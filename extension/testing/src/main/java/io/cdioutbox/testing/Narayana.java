package io.cdioutbox.testing;

import com.arjuna.ats.arjuna.common.ObjectStoreEnvironmentBean;
import com.arjuna.ats.arjuna.common.arjPropertyManager;
import com.arjuna.ats.internal.arjuna.utils.UuidProcessId;
import com.arjuna.ats.jta.common.JTAEnvironmentBean;
import com.arjuna.ats.jta.common.jtaPropertyManager;
import com.arjuna.common.internal.util.propertyservice.BeanPopulator;
import jakarta.transaction.InvalidTransactionException;
import jakarta.transaction.RollbackException;
import jakarta.transaction.Status;
import jakarta.transaction.Synchronization;
import jakarta.transaction.SystemException;
import jakarta.transaction.TransactionManager;
import jakarta.transaction.TransactionSynchronizationRegistry;
import jakarta.transaction.UserTransaction;
import java.nio.file.Path;
import java.util.UUID;
import java.util.function.Supplier;
import org.jboss.weld.transaction.spi.TransactionServices;

/** The JVM's one transaction manager, which all nodes share. It opens no socket. */
final class Narayana implements TransactionServices {

    static final Narayana INSTANCE = new Narayana();

    private final JTAEnvironmentBean jta;

    private Narayana() {
        arjPropertyManager.getCoordinatorEnvironmentBean().setTransactionStatusManagerEnable(false);
        arjPropertyManager.getCoreEnvironmentBean().setProcessImplementation(new UuidProcessId());
        // Narayana makes the directory when it first needs it.
        var store = Path.of(System.getProperty("java.io.tmpdir"), "cdi-outbox-jta-" + UUID.randomUUID());
        for (var name : new String[] {null, "stateStore", "communicationStore"}) {
            BeanPopulator.getNamedInstance(ObjectStoreEnvironmentBean.class, name)
                    .setObjectStoreDir(store.toString());
        }
        jta = jtaPropertyManager.getJTAEnvironmentBean();
    }

    TransactionManager manager() {
        return jta.getTransactionManager();
    }

    TransactionSynchronizationRegistry registry() {
        return jta.getTransactionSynchronizationRegistry();
    }

    /** Runs work with the calling thread's transaction suspended, if it has one. */
    <T> T outsideTransaction(Supplier<T> work) {
        try {
            var suspended = manager().suspend();
            try {
                return work.get();
            } finally {
                manager().resume(suspended);
            }
        } catch (SystemException | InvalidTransactionException e) {
            throw new IllegalStateException(e);
        }
    }

    @Override
    public UserTransaction getUserTransaction() {
        return jta.getUserTransaction();
    }

    @Override
    public boolean isTransactionActive() {
        int status = registry().getTransactionStatus();
        return status != Status.STATUS_NO_TRANSACTION
                && status != Status.STATUS_COMMITTED
                && status != Status.STATUS_ROLLEDBACK;
    }

    @Override
    public void registerSynchronization(Synchronization synchronization) {
        try {
            manager().getTransaction().registerSynchronization(synchronization);
        } catch (RollbackException | SystemException | IllegalStateException e) {
            // Weld reads the cause to decide which observers to notify at once.
            throw new IllegalStateException(e);
        }
    }

    @Override
    public void cleanup() {}
}
