package io.cdioutbox.testing;

import io.cdioutbox.DeadLetter;
import io.cdioutbox.DispatchResult;
import io.cdioutbox.Filter;
import io.cdioutbox.WaitingEvent;
import io.cdioutbox.internal.settings.CoreSettings;
import jakarta.enterprise.context.control.RequestContextController;
import jakarta.enterprise.inject.spi.Extension;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import org.jboss.weld.environment.se.Weld;
import org.jboss.weld.environment.se.WeldContainer;
import org.jboss.weld.junit5.WeldInitiator;
import org.jboss.weld.junit5.WeldJunit5Extension;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * Gives each test a new container with the real outbox, and injects the test's fields. Nothing is delivered, and no
 * time passes, until the test says so.
 *
 * <pre>{@code
 * @RegisterExtension OutboxKit kit = OutboxKit.of(Checkout.class, Billing.class);
 * @Inject Checkout checkout;
 *
 * @Test
 * void anOrderIsCharged() {
 *     checkout.place("o-1", 250);
 *     kit.assertFired(new OrderPlaced("o-1", 250));
 *     kit.deliver();
 * }
 * }</pre>
 */
public final class OutboxKit implements BeforeEachCallback, AfterEachCallback {

    /** Where handlers that fire for one another are taken to go on for ever. */
    private static final int MAX_ROUNDS = 1000;

    private final LostAcknowledgements lostAcknowledgements = new LostAcknowledgements();
    private final Deployment deployment;
    private @Nullable OutboxNode node;
    private @Nullable RequestContextController request;

    private OutboxKit(Application application) {
        deployment = new Deployment(application, lostAcknowledgements);
    }

    /** A kit for these bean classes, on H2 in memory. */
    public static OutboxKit of(Class<?>... beans) {
        return of(Application.of(beans));
    }

    /** A kit for an application that has entities, fakes, settings or a database of its own. */
    public static OutboxKit of(Application application) {
        return new OutboxKit(application);
    }

    /** Fires the events in the current transaction, or else in one of their own. */
    public void fire(Object... events) {
        node().fire(events);
    }

    /** Does the work in a transaction, which rolls back on any exception. */
    public void transaction(OutboxNode.Work work) {
        node().transaction(work);
    }

    /** The events of this type that were fired or raised, in order, without those that were rolled back. */
    public <T> List<T> fired(Class<T> type) {
        return firedEvents().committed(type);
    }

    /** Fails unless an equal event is among those {@link #fired}. */
    public void assertFired(Object event) {
        if (!fired(event.getClass()).contains(event)) {
            throw failure("Expected " + event + " to be fired.", List.of());
        }
    }

    /** Returns the one event of this type that was {@link #fired}, and fails if there are none or more. */
    public <T> T assertFired(Class<T> type) {
        return expect(1, type).get(0);
    }

    /** Fails if an event of this type was {@link #fired}. */
    public void assertNotFired(Class<?> type) {
        expect(0, type);
    }

    private <T> List<T> expect(int count, Class<T> type) {
        var events = fired(type);
        if (events.size() != count) {
            throw failure("Expected " + count + " " + type.getSimpleName() + ", not " + events.size() + ".", List.of());
        }
        return events;
    }

    /**
     * Delivers all that is due, and what the handlers fire in turn. Fails if an attempt does, with its cause.
     *
     * @return the number of deliveries
     */
    public int deliver() {
        var results = dispatchUntilQuiet();
        var failures = failures(results);
        if (!failures.isEmpty()) {
            throw failure("Expected every delivery to succeed, but " + failures.size() + " failed.", failures);
        }
        return delivered(results);
    }

    /** As {@link #deliver}, where handlers are meant to fail: returns what they threw. */
    public List<Throwable> attemptDelivery() {
        return failures(dispatchUntilQuiet());
    }

    /**
     * As {@link #deliver}, but as if the node crashed before each event's first acknowledgement. The handler runs
     * twice with one {@code Delivery.id()}. What it first wrote in its transaction rolls back, and all else remains.
     */
    public int deliverTwice() {
        return lostAcknowledgements.during(this::deliver);
    }

    private List<DispatchResult> dispatchUntilQuiet() {
        var results = new ArrayList<DispatchResult>();
        for (int round = 0; round < MAX_ROUNDS; round++) {
            var last = node().outbox().dispatch();
            results.addAll(last);
            if (delivered(last) == 0 && failures(last).isEmpty()) {
                return results;
            }
        }
        throw failure("The handlers were still busy after " + MAX_ROUNDS + " rounds.", failures(results));
    }

    private static int delivered(List<DispatchResult> results) {
        return results.stream().mapToInt(DispatchResult::delivered).sum();
    }

    private static List<Throwable> failures(List<DispatchResult> results) {
        return results.stream().flatMap(result -> result.failures().stream()).toList();
    }

    /** The outbox's time, which stands still. */
    public Instant now() {
        return node().bean(ManualClock.class).now();
    }

    /** Moves the outbox's time on. It delivers nothing. */
    public void advance(Duration duration) {
        node().bean(ManualClock.class).advance(duration);
    }

    /** Moves the time to the end of the first backoff or delay that is yet to end, and fails if there is none. */
    public void advanceToNextDue() {
        var now = now();
        var due = waiting().stream()
                .map(WaitingEvent::dueAt)
                .filter(time -> time != null && time.isAfter(now))
                .min(Instant::compareTo)
                .orElseThrow(() -> failure("Expected an event that waits for a retry or a delay.", List.of()));
        advance(Duration.between(now, due));
    }

    /** The events that have yet to be delivered, oldest first. */
    public List<WaitingEvent> waiting() {
        return node().outbox().waiting(Filter.all()).list();
    }

    /** The dead letters, oldest first. */
    public List<DeadLetter> deadLetters() {
        return node().outbox().deadLetters(Filter.all()).list();
    }

    /** Returns the one dead letter, and fails if there are none or more. */
    public DeadLetter assertDeadLetter() {
        var letters = deadLetters();
        if (letters.size() != 1) {
            throw failure("Expected 1 dead letter, not " + letters.size() + ".", List.of());
        }
        return letters.get(0);
    }

    /** Fails unless every stored event has been delivered: none waits, and none is a dead letter. */
    public void assertAllDelivered() {
        if (!waiting().isEmpty() || !deadLetters().isEmpty()) {
            throw failure("Expected every event to be delivered.", List.of());
        }
    }

    private AssertionError failure(String expectation, List<Throwable> causes) {
        var message = expectation + new FailureReport(firedEvents().describe(), waiting(), deadLetters(), now()).text();
        return new AssertionError(message, causes.isEmpty() ? null : causes.get(0));
    }

    private FiredEvents firedEvents() {
        return node().bean(FiredEvents.class);
    }

    private OutboxNode node() {
        return Objects.requireNonNull(node, "The kit is not running. Put @RegisterExtension on its field.");
    }

    /** Starts the container, whatever the lifecycle of the test's class: weld-junit5 acts on one of the two calls. */
    @Override
    public void beforeEach(ExtensionContext context) {
        deployment.beforeAll(context);
        deployment.beforeEach(context);
        node = new OutboxNode(Objects.requireNonNull(
                WeldContainer.instance(deployment.containerId),
                "The kit makes its own container. Remove @WeldSetup, and use Application.weld instead."));
        request = node.bean(RequestContextController.class);
        request.activate();
    }

    @Override
    public void afterEach(ExtensionContext context) {
        try {
            if (request != null) {
                request.deactivate();
            }
        } finally {
            request = null;
            node = null;
            deployment.stop(context);
        }
    }

    private static final class Deployment extends WeldJunit5Extension {
        private final String containerId = UUID.randomUUID().toString();
        private final Application application;
        private final Extension extension;
        private @Nullable NodeServices services;

        Deployment(Application application, Extension extension) {
            this.application = application;
            this.extension = extension;
        }

        /** The application stays as it is, since other kits and nodes may share it. */
        @Override
        protected void weldInit(ExtensionContext context, Weld weld, WeldInitiator.Builder builder) {
            weld.containerId(containerId).addExtension(extension).addBeanClasses(ManualClock.class, FiredEvents.class);
            services = new NodeServices(application, Map.of(CoreSettings.WORKER_ENABLED.key(), "false"), weld);
        }

        void stop(ExtensionContext context) {
            afterEach(context);
            afterAll(context);
            // A container that failed to start announces no shutdown.
            if (services != null) {
                services.close();
            }
        }
    }
}
