package io.cdioutbox.testing;

import io.cdioutbox.DeadLetter;
import io.cdioutbox.DispatchResult;
import io.cdioutbox.Filter;
import io.cdioutbox.Outbox;
import io.cdioutbox.StoreId;
import io.cdioutbox.WaitingEvent;
import io.cdioutbox.internal.aggregate.UnsavedEvents;
import io.cdioutbox.internal.settings.CoreSettings;
import io.cdioutbox.testing.NamedEvents.Removal;
import jakarta.enterprise.context.control.RequestContextController;
import jakarta.enterprise.inject.spi.Extension;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.Stream;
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
 * time passes, until the test says so. Its methods cover all stores, whichever tenant is current.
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

    /** After this many rounds, handlers that keep firing events are assumed to be in an endless loop. */
    private static final int MAX_ROUNDS = 1000;

    private final LostAcknowledgements lostAcknowledgements = new LostAcknowledgements();
    private final Deployment deployment;
    private @Nullable OutboxNode node;
    private @Nullable RequestContextController request;

    private OutboxKit(Application application) {
        deployment = new Deployment(application, lostAcknowledgements);
    }

    /**
     * Creates a kit on H2 in memory. Keep it in a field that has {@code @RegisterExtension}. Its other methods work
     * only while a test runs.
     *
     * @param beans the application's bean classes. No others are discovered.
     * @return the kit
     */
    public static OutboxKit of(Class<?>... beans) {
        return of(Application.of(beans));
    }

    /**
     * Creates a kit for an application that has entities, fakes, settings or a database of its own. The kit always sets
     * {@code outbox.worker.enabled} to {@code false}.
     *
     * @param application what to deploy for each test
     * @return the kit
     */
    public static OutboxKit of(Application application) {
        return new OutboxKit(application);
    }

    /**
     * Fires events in the current transaction, or else together in a new one. It delivers nothing.
     *
     * @param events the events, in the order to fire them
     * @throws RuntimeException what an observer throws, or the outbox if it cannot store an event
     */
    public void fire(Object... events) {
        node().fire(events);
    }

    /**
     * Runs work in the current transaction, or else in a new one. Any exception rolls the transaction back.
     *
     * @param work what to run
     * @throws RuntimeException what the work throws. A checked exception is the cause of an {@link
     *     IllegalStateException}.
     */
    public void transaction(OutboxNode.Work work) {
        node().transaction(work);
    }

    /** {@return the kit's tenants, to add or remove one during the test} */
    public TestTenants tenants() {
        return node().tenants();
    }

    /**
     * Runs work as a tenant, through the {@code Tenants} bean, whether that is the kit's or the application's. It begins
     * no transaction.
     *
     * @param tenant the tenant's name
     * @param work what to run
     * @throws IllegalStateException if there is no {@code Tenants} bean
     * @throws RuntimeException what the work throws. A checked exception is the cause of an {@link
     *     IllegalStateException}.
     */
    public void asTenant(String tenant, OutboxNode.Work work) {
        node().asTenant(tenant, work);
    }

    /**
     * Returns the events that were fired or raised in this test, except those that were rolled back.
     *
     * @param type the events' class or a supertype
     * @param <T> that type
     * @return the events, in the order in which they were fired
     */
    public <T> List<T> fired(Class<T> type) {
        return firedEvents().committed(type);
    }

    /**
     * Asserts that an equal event is among those {@link #fired}.
     *
     * @param event the expected event, which is compared by {@code equals}
     * @throws AssertionError if there is none
     */
    public void assertFired(Object event) {
        expectAmong(fired(event.getClass()), event, "fired");
    }

    /**
     * Asserts that exactly one event of a type was {@link #fired}.
     *
     * @param type the event's class or a supertype
     * @param <T> that type
     * @return the event
     * @throws AssertionError if there are none or several
     */
    public <T> T assertFired(Class<T> type) {
        return expect(1, type).get(0);
    }

    /**
     * Asserts that no event of a type was {@link #fired}.
     *
     * @param type the event's class or a supertype
     * @throws AssertionError if there is one
     */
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
     * Returns the events that {@code Outbox.cancel} has removed for at least one handler, unless it was rolled back.
     * They are still among those {@link #fired}.
     *
     * @param type the events' class or a supertype
     * @param <T> that type
     * @return the events, in the order in which they were fired
     */
    public <T> List<T> cancelled(Class<T> type) {
        return recorder().names.removed(Removal.CANCELLED, type);
    }

    /**
     * Returns the events that a later one with the same name has replaced for at least one handler, unless that was
     * rolled back. They are still among those {@link #fired}.
     *
     * @param type the events' class or a supertype
     * @param <T> that type
     * @return the events, in the order in which they were fired
     */
    public <T> List<T> replaced(Class<T> type) {
        return recorder().names.removed(Removal.REPLACED, type);
    }

    /**
     * Asserts that an equal event is among those {@link #cancelled}.
     *
     * @param event the expected event, which is compared by {@code equals}
     * @throws AssertionError if there is none
     */
    public void assertCancelled(Object event) {
        expectAmong(cancelled(event.getClass()), event, "cancelled");
    }

    /**
     * Asserts that an equal event is among those {@link #replaced}.
     *
     * @param event the expected event, which is compared by {@code equals}
     * @throws AssertionError if there is none
     */
    public void assertReplaced(Object event) {
        expectAmong(replaced(event.getClass()), event, "replaced");
    }

    private void expectAmong(List<?> events, Object event, String state) {
        if (!events.contains(event)) {
            throw failure("Expected " + event + " to be " + state + ".", List.of());
        }
    }

    /**
     * Returns the events that an aggregate has raised and that have not been saved. They stay in the aggregate. This
     * method needs no running kit, so it also serves in a plain unit test.
     *
     * @param aggregate an {@code AggregateRoot} or an {@code Aggregate}
     * @return the events, in the order raised. One that was raised as a function is made from the entity as it is now.
     * @throws IllegalArgumentException if the object is no aggregate
     * @throws IllegalStateException if such a function throws, for example because the entity has no id yet
     */
    public static List<Object> raisedBy(Object aggregate) {
        return UnsavedEvents.of(aggregate);
    }

    /**
     * Delivers every event that is due, including those that the handlers fire meanwhile. A queue that has a rate gets
     * one call at most, since its next turn needs the clock to move.
     *
     * @return the number of deliveries
     * @throws AssertionError if an attempt fails, with the first failure as its cause, or if the handlers keep firing
     *     events for 1,000 rounds
     */
    public int deliver() {
        var results = dispatchUntilQuiet();
        var failures = failures(results);
        if (!failures.isEmpty()) {
            throw failure("Expected every delivery to succeed, but " + failures.size() + " failed.", failures);
        }
        return delivered(results);
    }

    /**
     * Delivers as {@link #deliver} does, for a test in which handlers are meant to fail.
     *
     * @return what the handlers threw, or an empty list
     * @throws AssertionError if the handlers keep firing events for 1,000 rounds
     */
    public List<Throwable> attemptDelivery() {
        return failures(dispatchUntilQuiet());
    }

    /**
     * Delivers as {@link #deliver} does, but as if the node crashed before each event's first acknowledgement. Each
     * handler runs twice with the same {@code Delivery.id()}. What the first call wrote in its transaction is rolled
     * back, and its other effects remain.
     *
     * @return the number of deliveries that were repeated
     * @throws AssertionError in the same cases as {@link #deliver}
     */
    public int deliverTwice() {
        return lostAcknowledgements.during(this::deliver);
    }

    private List<DispatchResult> dispatchUntilQuiet() {
        var results = new ArrayList<DispatchResult>();
        for (int round = 0; round < MAX_ROUNDS; round++) {
            var last = node().outboxes().stream()
                    .flatMap(outbox -> outbox.dispatch().stream())
                    .toList();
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

    /**
     * Returns the outbox's time. It starts at the present, and moves only when the test advances it.
     *
     * @return the time, to the millisecond at the start
     */
    public Instant now() {
        return node().bean(ManualClock.class).now();
    }

    /**
     * Moves the outbox's time forward. It delivers nothing.
     *
     * @param duration how far
     * @throws IllegalArgumentException if the duration is negative
     */
    public void advance(Duration duration) {
        node().bean(ManualClock.class).advance(duration);
    }

    /**
     * Moves the outbox's time to the earliest end of a backoff or a delay, or to the next turn of a queue that has a
     * rate. It delivers nothing.
     *
     * @throws AssertionError if no event is waiting for a later time
     */
    public void advanceToNextDue() {
        var now = now();
        var due = waiting().stream()
                .flatMap(event -> Stream.concat(
                        Stream.ofNullable(event.dueAt()),
                        recorder().nextTurn(event.event().queue()).stream())
                        .max(Instant::compareTo)
                        .stream())
                .filter(now::isBefore)
                .min(Instant::compareTo)
                .orElseThrow(() -> failure("Expected an event that waits for a retry, a delay or a rate.", List.of()));
        advance(Duration.between(now, due));
    }

    /**
     * Returns the events that have yet to be delivered. With several stores, it sees only what has been committed.
     *
     * @return the events, store by store, and in each the oldest first
     */
    public List<WaitingEvent> waiting() {
        return flatten(waitingByStore());
    }

    /**
     * Returns the dead letters.
     *
     * @return the dead letters, store by store, and in each the oldest first
     */
    public List<DeadLetter> deadLetters() {
        return flatten(deadLettersByStore());
    }

    private Map<StoreId, List<WaitingEvent>> waitingByStore() {
        return byStore(outbox -> outbox.waiting(Filter.all()).list());
    }

    private Map<StoreId, List<DeadLetter>> deadLettersByStore() {
        return byStore(outbox -> outbox.deadLetters(Filter.all()).list());
    }

    private <T> Map<StoreId, List<T>> byStore(Function<Outbox, List<T>> query) {
        var outboxes = node().outboxes();
        var found = new LinkedHashMap<StoreId, List<T>>();
        for (var outbox : outboxes) {
            // Without XA, the test's transaction could not read a second database.
            found.put(
                    outbox.store(),
                    outboxes.size() == 1
                            ? query.apply(outbox)
                            : Narayana.INSTANCE.outsideTransaction(() -> query.apply(outbox)));
        }
        return found;
    }

    private static <T> List<T> flatten(Map<StoreId, List<T>> byStore) {
        return byStore.values().stream().flatMap(List::stream).toList();
    }

    /**
     * Asserts that there is exactly one dead letter.
     *
     * @return the dead letter
     * @throws AssertionError if there are none or several
     */
    public DeadLetter assertDeadLetter() {
        var letters = deadLetters();
        if (letters.size() != 1) {
            throw failure("Expected 1 dead letter, not " + letters.size() + ".", List.of());
        }
        return letters.get(0);
    }

    /**
     * Asserts that every stored event has been delivered, cancelled or replaced.
     *
     * @throws AssertionError if an event is waiting or is a dead letter, also in one of the kit's {@link #tenants} that
     *     is no longer listed
     */
    public void assertAllDelivered() {
        if (!waiting().isEmpty() || !deadLetters().isEmpty()) {
            throw failure("Expected every event to be delivered.", List.of());
        }
        var unlisted = node().unlistedTenantsWithEvents();
        if (!unlisted.isEmpty()) {
            throw failure(
                    "Expected every event to be delivered, but tenants that are no longer listed have some: " + unlisted
                            + ".",
                    List.of());
        }
    }

    private AssertionError failure(String expectation, List<Throwable> causes) {
        var message = expectation
                + new FailureReport(
                                firedEvents().describe(),
                                cancelled(Object.class),
                                replaced(Object.class),
                                waitingByStore(),
                                deadLettersByStore(),
                                now())
                        .text();
        return new AssertionError(message, causes.isEmpty() ? null : causes.get(0));
    }

    private FiredEvents firedEvents() {
        return node().bean(FiredEvents.class);
    }

    private Recorder recorder() {
        return node().bean(Recorder.class);
    }

    private OutboxNode node() {
        return Objects.requireNonNull(node, "The kit is not running. Put @RegisterExtension on its field.");
    }

    /** Called by JUnit. Deploys the application, injects the test's fields and activates a request context. */
    @Override
    public void beforeEach(ExtensionContext context) {
        // weld-junit5 acts on one of these two calls, depending on the lifecycle of the test class.
        deployment.beforeAll(context);
        deployment.beforeEach(context);
        node = new OutboxNode(Objects.requireNonNull(
                WeldContainer.instance(deployment.containerId),
                "The kit makes its own container. Remove @WeldSetup, and use Application.weld instead."));
        request = node.bean(RequestContextController.class);
        request.activate();
    }

    /** Called by JUnit. Ends the request context and undeploys the application. */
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
            weld.containerId(containerId)
                    .addExtension(extension)
                    .addExtension(new Recorder.Registration())
                    .addBeanClasses(ManualClock.class, FiredEvents.class);
            services = new NodeServices(application, Map.of(CoreSettings.WORKER_ENABLED.key(), "false"), weld);
        }

        void stop(ExtensionContext context) {
            afterEach(context);
            afterAll(context);
            // A container that failed to start fires no shutdown event.
            if (services != null) {
                services.close();
            }
        }
    }
}
