package io.cdioutbox.internal.platform;

import java.lang.management.ManagementFactory;
import javax.management.JMException;
import javax.management.ObjectName;

/** What only WildFly is asked. */
final class WildFly {
    static final String NO_CONCURRENCY =
            "The outbox needs Jakarta Concurrency's default scheduler and thread factory, and"
                    + " this WildFly lacks them. Provision it with the layer ee-concurrency, or give its ee subsystem a"
                    + " managed-scheduled-executor-service and a managed-thread-factory, named default and set in"
                    + " default-bindings, as standalone.xml has them.";

    private WildFly() {}

    static boolean isRunning() {
        return System.getProperty("jboss.server.base.dir") != null;
    }

    /** Unlike those in {@code java:comp}, these names are there for every thread. */
    static boolean hasConcurrency() {
        return new JndiResource<>(Object.class, "java:jboss/ee/concurrency/scheduler").resolve()
                && new JndiResource<>(Object.class, "java:jboss/ee/concurrency/factory").resolve();
    }

    /**
     * WildFly also rejects tasks while it is at its {@code max-requests}, which only its management model can tell
     * apart. Where JMX does not show that model, the rejection counts as a suspension.
     */
    static boolean isSuspended() {
        try {
            Object state = ManagementFactory.getPlatformMBeanServer()
                    .getAttribute(new ObjectName("jboss.as:management-root=server"), "suspendState");
            return !"RUNNING".equals(state);
        } catch (JMException | RuntimeException e) {
            return true;
        }
    }
}
