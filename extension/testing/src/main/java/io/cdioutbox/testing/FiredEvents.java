package io.cdioutbox.testing;

import jakarta.annotation.Priority;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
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
        events.add(new Fired(event, TransactionOutcome.current()));
    }

    <T> List<T> committed(Class<T> type) {
        return events.stream()
                .filter(fired -> !fired.transaction.isRolledBack() && type.isInstance(fired.event))
                .filter(fired -> type != Object.class || !fired.isFrameworkEvent())
                .map(fired -> type.cast(fired.event))
                .toList();
    }

    List<String> describe() {
        return events.stream()
                .filter(fired -> !fired.isFrameworkEvent())
                .map(fired -> fired.event + (fired.transaction.isRolledBack() ? " (rolled back)" : ""))
                .toList();
    }

    private record Fired(Object event, TransactionOutcome transaction) {
        boolean isFrameworkEvent() {
            return FRAMEWORK_EVENTS.matcher(event.getClass().getName()).matches();
        }
    }
}
