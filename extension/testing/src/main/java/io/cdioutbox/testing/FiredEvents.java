package io.cdioutbox.testing;

import jakarta.annotation.Priority;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import jakarta.transaction.Status;
import jakarta.transaction.Synchronization;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.regex.Pattern;

/** Records every CDI event of a test, and whether the transaction that fired it was rolled back. */
@Singleton
class FiredEvents {

    /** The events of the containers and of the outbox itself. They are left out unless a test asks for their type. */
    private static final Pattern FRAMEWORK_EVENTS =
            Pattern.compile("(java|jakarta|com\\.arjuna|org\\.jboss)\\..*|io\\.cdioutbox\\.(internal\\..*|\\w+)");

    private final Queue<Fired> events = new ConcurrentLinkedQueue<>();

    /** Runs just after the outbox has stored the event, and before an application's observer can throw. */
    void remember(@Observes @Priority(-800_000) Object event) {
        var fired = new Fired(event);
        var transaction = Narayana.INSTANCE.registry();
        int status = transaction.getTransactionStatus();
        if (status == Status.STATUS_ACTIVE) {
            transaction.registerInterposedSynchronization(fired);
        } else {
            fired.rolledBack = status == Status.STATUS_MARKED_ROLLBACK;
        }
        events.add(fired);
    }

    <T> List<T> committed(Class<T> type) {
        return events.stream()
                .filter(fired -> !fired.rolledBack && type.isInstance(fired.event))
                .filter(fired -> type != Object.class || !fired.isFrameworkEvent())
                .map(fired -> type.cast(fired.event))
                .toList();
    }

    List<String> describe() {
        return events.stream()
                .filter(fired -> !fired.isFrameworkEvent())
                .map(fired -> fired.event + (fired.rolledBack ? " (rolled back)" : ""))
                .toList();
    }

    private static final class Fired implements Synchronization {
        private final Object event;
        private volatile boolean rolledBack;

        Fired(Object event) {
            this.event = event;
        }

        boolean isFrameworkEvent() {
            return FRAMEWORK_EVENTS.matcher(event.getClass().getName()).matches();
        }

        @Override
        public void beforeCompletion() {}

        @Override
        public void afterCompletion(int status) {
            rolledBack = status != Status.STATUS_COMMITTED;
        }
    }
}
