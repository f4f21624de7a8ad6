package io.cdioutbox.internal.platform;

import jakarta.transaction.SystemException;
import jakarta.transaction.Transaction;
import jakarta.transaction.TransactionManager;
import jakarta.transaction.TransactionSynchronizationRegistry;
import jakarta.transaction.UserTransaction;
import java.lang.management.ManagementFactory;
import java.util.Map;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ThreadFactory;
import javax.management.JMException;
import javax.management.ObjectName;

/** WildFly, where {@code java:comp} is empty on the thread that starts an EAR, and which can be suspended. */
public final class WildFlyPlatform extends StandardPlatform {
    private static final Map<Class<?>, String> GLOBAL_NAMES = Map.of(
            UserTransaction.class, "java:jboss/UserTransaction",
            TransactionSynchronizationRegistry.class, "java:jboss/TransactionSynchronizationRegistry",
            ScheduledExecutorService.class, "java:jboss/ee/concurrency/scheduler/default",
            ThreadFactory.class, "java:jboss/ee/concurrency/factory/default");
    private static final String NO_CONCURRENCY =
            "The outbox needs Jakarta Concurrency's default scheduler and thread factory, and"
                    + " this WildFly lacks them. Provision it with the layer ee-concurrency, or give its ee subsystem a"
                    + " managed-scheduled-executor-service and a managed-thread-factory, named default and set in"
                    + " default-bindings, as standalone.xml has them.";

    private final JndiResource<TransactionManager> manager =
            service(TransactionManager.class, "java:/TransactionManager");

    public WildFlyPlatform() {
        super(GLOBAL_NAMES, NO_CONCURRENCY);
    }

    /** Unlike the names in {@code java:comp}, these are visible to every thread. */
    @Override
    boolean mayHaveConcurrency() {
        return service(Object.class, "java:jboss/ee/concurrency/scheduler").resolve()
                && service(Object.class, "java:jboss/ee/concurrency/factory").resolve();
    }

    @Override
    public Enlistment enlistment() {
        if (!manager.resolve()) {
            return super.enlistment();
        }
        try {
            Transaction wrapper = manager.get().getTransaction();
            return new NarayanaEnlistment(
                    () -> NarayanaEnlistment.get(wrapper, "getProviderInterface", Transaction.class)
                            .orElse(null));
        } catch (SystemException e) {
            return super.enlistment();
        }
    }

    @Override
    public boolean surelyFiresStartup() {
        return true;
    }

    @Override
    public boolean mayStartSingletonsLater() {
        return false;
    }

    /**
     * WildFly also rejects tasks while it is at its {@code max-requests}, and only its management model shows which
     * reason applies. If JMX does not expose that model, the rejection counts as a suspension.
     */
    @Override
    public boolean isSuspended() {
        try {
            Object state = ManagementFactory.getPlatformMBeanServer()
                    .getAttribute(new ObjectName("jboss.as:management-root=server"), "suspendState");
            return !"RUNNING".equals(state);
        } catch (JMException | RuntimeException e) {
            return true;
        }
    }
}
