package io.cdioutbox.internal.jdbc;

import com.arjuna.ats.arjuna.common.ObjectStoreEnvironmentBean;
import com.arjuna.ats.arjuna.common.arjPropertyManager;
import com.arjuna.ats.internal.arjuna.utils.UuidProcessId;
import com.arjuna.ats.jta.common.jtaPropertyManager;
import com.arjuna.common.internal.util.propertyservice.BeanPopulator;
import io.agroal.narayana.NarayanaTransactionIntegration;
import io.cdioutbox.internal.store.Transactions;
import jakarta.transaction.Status;
import jakarta.transaction.Synchronization;
import jakarta.transaction.TransactionManager;
import jakarta.transaction.TransactionSynchronizationRegistry;
import java.time.Duration;
import java.util.function.Supplier;
import javax.transaction.xa.XAResource;

/** Narayana, with no socket and with its files in the build directory. */
final class Jta implements Transactions {
    static final Jta INSTANCE = new Jta();

    final TransactionManager manager;
    private final TransactionSynchronizationRegistry registry;

    private Jta() {
        arjPropertyManager.getCoordinatorEnvironmentBean().setTransactionStatusManagerEnable(false);
        arjPropertyManager.getCoreEnvironmentBean().setProcessImplementation(new UuidProcessId());
        BeanPopulator.getDefaultInstance(ObjectStoreEnvironmentBean.class).setObjectStoreDir("target/jta");
        BeanPopulator.getNamedInstance(ObjectStoreEnvironmentBean.class, "communicationStore")
                .setObjectStoreDir("target/jta");
        manager = jtaPropertyManager.getJTAEnvironmentBean().getTransactionManager();
        registry = jtaPropertyManager.getJTAEnvironmentBean().getTransactionSynchronizationRegistry();
    }

    NarayanaTransactionIntegration forPool() {
        return new NarayanaTransactionIntegration(manager, registry);
    }

    @Override
    public <T> T inNew(Duration timeout, Supplier<T> work) {
        boolean returned = false;
        call(manager::begin);
        try {
            T result = work.get();
            returned = true;
            return result;
        } finally {
            call(returned ? manager::commit : manager::rollback);
        }
    }

    void run(Runnable work) {
        inAny(() -> {
            work.run();
            return work;
        });
    }

    void beforeCompletion(Runnable callback) {
        call(() -> manager.getTransaction().registerSynchronization(new Synchronization() {
            @Override
            public void beforeCompletion() {
                callback.run();
            }

            @Override
            public void afterCompletion(int status) {}
        }));
    }

    void afterCompletion(Runnable callback) {
        call(() -> manager.getTransaction().registerSynchronization(new Synchronization() {
            @Override
            public void beforeCompletion() {}

            @Override
            public void afterCompletion(int status) {
                callback.run();
            }
        }));
    }

    void enlist(XAResource resource) {
        call(() -> manager.getTransaction().enlistResource(resource));
    }

    void rolledBack(Runnable work) {
        call(manager::begin);
        try {
            work.run();
        } finally {
            call(manager::rollback);
        }
    }

    @Override
    public boolean isActive() {
        return registry.getTransactionStatus() != Status.STATUS_NO_TRANSACTION;
    }

    @Override
    public boolean isDoomed() {
        return isActive() && registry.getTransactionStatus() != Status.STATUS_ACTIVE;
    }

    private static void call(Step step) {
        try {
            step.run();
        } catch (Exception e) {
            throw new CommitFailed(e);
        }
    }

    private interface Step {
        void run() throws Exception;
    }
}
