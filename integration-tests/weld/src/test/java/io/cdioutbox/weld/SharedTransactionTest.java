package io.cdioutbox.weld;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cdioutbox.Batch;
import io.cdioutbox.ContextPropagator;
import io.cdioutbox.DeadLetter;
import io.cdioutbox.Delivery;
import io.cdioutbox.Durable;
import io.cdioutbox.Filter;
import io.cdioutbox.PermanentFailure;
import io.cdioutbox.RetryLater;
import io.cdioutbox.WaitingEvent;
import io.cdioutbox.testing.OutboxNode;
import io.opentelemetry.api.OpenTelemetry;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.context.RequestScoped;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Inject;
import jakarta.transaction.TransactionSynchronizationRegistry;
import jakarta.transaction.Transactional;
import jakarta.transaction.UserTransaction;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;

/** Which events share a transaction depends on their speed. So a test acts on whichever event first has a neighbour. */
class SharedTransactionTest extends OnPostgres {
    private static final int EVENTS = 400;
    private static final ThreadLocal<String> CUSTOMER = new ThreadLocal<>();

    record Call(String text, Object transaction, UUID request, String delivery, int attempt, String customer) {}

    /** What to do in the first call that follows another in its transaction, and in later calls of that event. */
    static class Trouble {
        final AtomicReference<String> victim = new AtomicReference<>();
        volatile OutboxNode.Work action;
        volatile OutboxNode.Work inEachCall = () -> {};
    }

    @RequestScoped
    static class Request {
        private final UUID id = UUID.randomUUID();

        UUID id() {
            return id;
        }
    }

    @ApplicationScoped
    static class Sharing {
        static final String QUEUE = Sharing.class.getName();

        @Inject
        Journal journal;

        @Inject
        Script script;

        @Inject
        Request request;

        @Inject
        Trouble trouble;

        @Inject
        TransactionSynchronizationRegistry registry;

        @Durable(eventsPerTransaction = 32)
        void on(@Observes Step step, Delivery delivery) throws Exception {
            script.see(new Call(
                    step.text(),
                    registry.getTransactionKey(),
                    request.id(),
                    delivery.id(),
                    delivery.attempt(),
                    CUSTOMER.get()));
            journal.handle(step.text());
            trouble.inEachCall.run();
            if (registry.getResource(Sharing.class) != null) {
                trouble.victim.compareAndSet(null, step.text());
            }
            registry.putResource(Sharing.class, true);
            if (trouble.action != null && step.text().equals(trouble.victim.get())) {
                trouble.action.run();
            }
        }
    }

    private final Trouble trouble = new Trouble();
    private final List<String> fired = new ArrayList<>();

    private void startManual(Class<?>... more) {
        start(manual(Sharing.class, Request.class).beans(more).bean(Trouble.class, trouble));
    }

    private void fire(IntFunction<String> keys) {
        List<Step> steps = IntStream.range(fired.size(), fired.size() + EVENTS)
                .mapToObj(n -> new Step(keys.apply(n), "step " + n))
                .toList();
        steps.forEach(step -> fired.add(step.text()));
        node.fire(steps.toArray());
    }

    /** On a slow machine the outbox may stop sharing for a while, and deliver a whole round one by one. */
    private void repeatUntil(BooleanSupplier done, Runnable round) {
        await().atMost(Duration.ofMinutes(3)).pollInSameThread().until(() -> {
            round.run();
            return done.getAsBoolean();
        });
    }

    private boolean hasShared() {
        return trouble.victim.get() != null;
    }

    private void deliverUntil(BooleanSupplier done, IntFunction<String> keys) {
        repeatUntil(done, () -> {
            fire(keys);
            outbox.dispatch();
        });
    }

    private Map<Object, List<Call>> byTransaction() {
        return script.seen(Call.class).stream().collect(Collectors.groupingBy(Call::transaction));
    }

    @Test
    void waitingEventsShareATransactionAndNothingElse() {
        startManual();
        deliverUntil(this::hasShared, n -> "one key");

        assertThat(written()).isEqualTo(fired);
        assertThat(byTransaction().values())
                .allMatch(calls -> calls.size() <= 32)
                .anyMatch(calls -> calls.size() > 1);
        assertThat(script.seen(Call.class)).extracting(Call::request).doesNotHaveDuplicates();
        assertThat(script.seen(Call.class)).extracting(Call::delivery).doesNotHaveDuplicates();
    }

    @Test
    void theQueuesSettingTurnsItOnAndOff() {
        start(manual(Sharing.class, Request.class, Notes.class)
                .bean(Trouble.class, trouble)
                .setting("outbox.queue." + Sharing.QUEUE + ".events-per-transaction", "1")
                .setting("outbox.queue." + Notes.QUEUE + ".events-per-transaction", " 8 "));
        fire(n -> "key " + n);
        repeatUntil(() -> mostNotesInATransaction() > 1, () -> {
            node.fire(Stream.generate(() -> new Note("note " + UUID.randomUUID()))
                    .limit(EVENTS)
                    .toArray());
            outbox.dispatch();
        });

        assertThat(byTransaction()).hasSize(EVENTS);
        assertThat(mostNotesInATransaction()).isBetween(2, 8);
    }

    private int mostNotesInATransaction() {
        return Integer.parseInt(
                query("SELECT count(*) FROM journal WHERE entry LIKE 'note%' GROUP BY xmin::text ORDER BY 1 DESC")
                        .get(0));
    }

    record OrderPlaced(String orderId) {}

    @ApplicationScoped
    static class Stock {
        @Inject
        Journal journal;

        void reserve(String orderId) {
            journal.write(orderId);
        }
    }

    /** The example of docs/shared-transactions.md. */
    @ApplicationScoped
    static class Reservations {
        @Inject
        Stock stock;

        @Durable(eventsPerTransaction = 32)
        void reserve(@Observes OrderPlaced event) {
            stock.reserve(event.orderId());
        }
    }

    @Test
    void oneEventDoesNotWaitForOthers() {
        start(working(Reservations.class, Stock.class));
        node.fire(new OrderPlaced("alone"));

        awaitWritten("alone");
    }

    private void assertOnlyTheVictimFailed() {
        String victim = trouble.victim.get();
        assertThat(written())
                .containsExactlyInAnyOrderElementsOf(
                        fired.stream().filter(text -> !text.equals(victim)).toList());
        assertThat(fired).allMatch(text -> script.calls(text) <= 2);
        assertThat(script.seen(Call.class)).allMatch(call -> call.attempt() == 1);
    }

    private void assertTheVictimUsedOneAttempt(OutboxNode.Work action) {
        trouble.action = action;
        deliverUntil(this::hasShared, n -> "key " + n);

        assertOnlyTheVictimFailed();
        assertThat(waiting()).extracting(WaitingEvent::attempts).containsExactly(1);
    }

    @Test
    void afterAFailureOnlyTheGuiltyEventUsesAnAttempt() {
        startManual();
        try (var log = new CapturedLog()) {
            assertTheVictimUsedOneAttempt(() -> {
                throw new Script.Refused("guilty");
            });
            assertThat(log.messages()).anyMatch(line -> line.contains("run one by one"));
        }
    }

    @Test
    void aSwallowedSqlErrorIsNotBlamedOnTheNextEvent() {
        startManual();
        assertTheVictimUsedOneAttempt(() -> node.bean(Journal.class).swallowSqlError());
    }

    @Test
    void aConstraintThatFailsTheCommitIsBlamedOnItsOwnEvent() {
        startManual();
        assertTheVictimUsedOneAttempt(() -> write(trouble.victim.get()));
    }

    @Test
    void aHandlerThatBeginsAnotherTransactionCommitsNothingOfItsNeighbours() {
        startManual();
        assertTheVictimUsedOneAttempt(() -> {
            UserTransaction transaction = node.bean(UserTransaction.class);
            transaction.rollback();
            transaction.begin();
        });
    }

    @Test
    void eachEventHasItsOwnTimeout() {
        start(manual(Sharing.class, Request.class)
                .bean(Trouble.class, trouble)
                .setting("outbox.queue." + Sharing.QUEUE + ".handler-timeout", "2s"));
        assertTheVictimUsedOneAttempt(script.gate()::pass);
    }

    @Test
    void aPermanentFailureMakesOneDeadLetter() {
        startManual();
        trouble.action = () -> {
            throw new PermanentFailure("never");
        };
        deliverUntil(this::hasShared, n -> "key " + n);

        assertOnlyTheVictimFailed();
        assertThat(deadLetters()).extracting(DeadLetter::attempts).containsExactly(1);
    }

    @Test
    void aFailureKeepsTheOrderOfItsLane() {
        startManual();
        trouble.action = () -> {
            throw new Script.Refused("guilty");
        };
        deliverUntil(this::hasShared, n -> "one key");

        assertThat(written()).isEqualTo(fired.subList(0, fired.indexOf(trouble.victim.get())));
    }

    @Test
    void retryLaterHoldsTheQueueAtOnce() {
        startManual();
        trouble.action = () -> {
            throw new RetryLater(Duration.ofHours(1));
        };
        deliverUntil(this::hasShared, n -> "one key");

        assertThat(script.calls(trouble.victim.get())).isOne();
        assertThat(outbox.statistics().queue(Sharing.QUEUE).heldUntil()).isNotNull();
        assertThat(waiting()).allMatch(event -> event.attempts() == 0);
    }

    @Test
    void aCallThatWasRolledBackDoesNotCountAsDelivered() {
        var collector = new Collector();
        start(manual(Sharing.class, Request.class)
                .bean(Trouble.class, trouble)
                .bean(OpenTelemetry.class, collector.sdk));
        assertTheVictimUsedOneAttempt(() -> write(trouble.victim.get()));

        assertThat(collector.total("outbox.events.delivered")).isEqualTo(fired.size() - 1);
        assertThat(collector.total("outbox.events.failed")).isEqualTo(1);
    }

    @Test
    void theEventsThatAHandlerErasesWriteNothingAfterIt() {
        startManual();
        trouble.action = () -> outbox.erase(Filter.all().key("one key"));
        deliverUntil(this::hasShared, n -> "one key");

        assertThat(written()).isEqualTo(fired.subList(0, fired.indexOf(trouble.victim.get()) + 1));
        assertThat(waiting()).isEmpty();
    }

    @Test
    void aCallThatHangsHoldsUpOnlyTheEventsBeforeItInItsGroup() {
        start(working(Sharing.class, Request.class).bean(Trouble.class, trouble));
        Script.Gate gate = script.gate();
        trouble.action = gate::pass;
        repeatUntil(this::hasShared, () -> {
            fire(n -> "key " + n);
            await().until(() -> hasShared() || written().size() == fired.size());
        });
        gate.awaitReached();

        await().until(() -> script.calls().containsAll(fired));
        gate.open();
        awaitEmpty();
        assertThat(written()).containsExactlyInAnyOrderElementsOf(fired);
        assertThat(script.calls()).hasSameSizeAs(fired);
    }

    @ApplicationScoped
    static class Counters {
        @Inject
        DataSource dataSource;

        void add(int counter) throws SQLException {
            try (var connection = dataSource.getConnection();
                    var statement = connection.createStatement()) {
                statement.execute("SET LOCAL deadlock_timeout = '20ms'");
                statement.execute("UPDATE counter SET total = total + 1 WHERE id = " + counter);
            }
        }

        @Transactional(Transactional.TxType.REQUIRES_NEW)
        void addSeparately(int counter) throws SQLException {
            add(counter);
        }
    }

    private void createCounters() {
        database.execute("CREATE TABLE counter AS SELECT id, 0 AS total FROM generate_series(0, 4) AS id");
    }

    @Test
    void groupsThatDeadlockUseNoAttemptAndWriteEachEventOnce() {
        createCounters();
        startManual(Counters.class);
        var calls = new AtomicInteger();
        trouble.inEachCall = () -> node.bean(Counters.class).add(calls.incrementAndGet() % 5);
        deliverUntil(() -> calls.get() > fired.size(), n -> "key " + n);

        assertThat(waiting()).isEmpty();
        assertThat(query("SELECT sum(total) FROM counter")).containsExactly("" + fired.size());
        assertThat(fired).anyMatch(text -> script.calls(text) > 1);
    }

    @Test
    void anEventThatRunsAloneAndLosesADeadlockUsesNoAttempt() {
        startManual();
        var calls = new AtomicInteger();
        trouble.inEachCall = () -> {
            if (calls.incrementAndGet() == 1) {
                throw new SQLException("deadlock detected", "40P01");
            }
        };
        node.fire(new Step("key", "alone"));

        outbox.dispatch();

        assertThat(calls).hasValue(2);
        assertThat(written()).containsExactly("alone");
    }

    @Test
    void aNewTransactionThatWaitsForItsOwnGroupIsSetFree() {
        createCounters();
        start(manual(Sharing.class, Request.class, Counters.class)
                .bean(Trouble.class, trouble)
                .setting("outbox.queue." + Sharing.QUEUE + ".handler-timeout", "2s"));
        var stuck = new AtomicBoolean();
        trouble.inEachCall = () -> {
            var registry = node.bean(TransactionSynchronizationRegistry.class);
            if (registry.getResource(Sharing.class) != null && !stuck.getAndSet(true)) {
                node.bean(Counters.class).addSeparately(0);
            } else {
                node.bean(Counters.class).add(0);
            }
        };
        deliverUntil(stuck::get, n -> "one key");

        assertThat(written()).isEqualTo(fired);
    }

    @ApplicationScoped
    static class Customers implements ContextPropagator {
        @Override
        public Map<String, String> capture() {
            return Map.of("customer", CUSTOMER.get());
        }

        @Override
        public Restored restore(Map<String, String> headers) {
            CUSTOMER.set(headers.get("customer"));
            return CUSTOMER::remove;
        }
    }

    @Test
    void aGroupHasOneContext() {
        startManual(Customers.class);
        repeatUntil(this::hasShared, () -> {
            node.transaction(() -> {
                for (int n = 0; n < EVENTS; n++) {
                    CUSTOMER.set("customer " + n / 5 % 2);
                    fired.add(CUSTOMER.get() + ", step " + fired.size());
                    node.fire(new Step("one key", fired.get(fired.size() - 1)));
                }
                CUSTOMER.remove();
            });
            outbox.dispatch();
        });

        assertThat(script.seen(Call.class)).hasSameSizeAs(fired).allMatch(call -> call.text()
                .startsWith(call.customer()));
        assertThat(byTransaction().values())
                .anyMatch(calls -> calls.size() > 1)
                .allMatch(calls -> calls.stream().map(Call::customer).distinct().count() == 1);
    }

    @ApplicationScoped
    static class Misdeclared {
        @Durable(eventsPerTransaction = 8, transactional = false)
        void call(@Observes Step step) {}

        @Durable(eventsPerTransaction = 8)
        void batch(@Observes Batch<Step> steps) {}

        @Durable(eventsPerTransaction = 1001)
        void huge(@Observes Step step) {}
    }

    @Test
    void aDeclarationThatCannotShareFailsTheDeployment() {
        assertThatThrownBy(() -> start(manual(Misdeclared.class)))
                .hasMessageContainingAll("no transaction to share", "Use batchSize", "from 1 to 1000");
    }
}
