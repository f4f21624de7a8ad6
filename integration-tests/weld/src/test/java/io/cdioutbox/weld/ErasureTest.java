package io.cdioutbox.weld;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.cdioutbox.ContextPropagator;
import io.cdioutbox.DeadLettered;
import io.cdioutbox.Durable;
import io.cdioutbox.Erasure;
import io.cdioutbox.EventType;
import io.cdioutbox.Filter;
import io.cdioutbox.Outbox;
import io.cdioutbox.StoreId;
import io.cdioutbox.WaitingEvent;
import io.cdioutbox.spi.ArchiveSink;
import io.cdioutbox.spi.OutboxClock;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Inject;
import jakarta.transaction.Transactional;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ErasureTest extends OnPostgres {
    sealed interface OrderEvent {}

    @EventType(name = "order-placed", aliases = "OrderCreated")
    record OrderPlaced(String customerId) implements OrderEvent {}

    record OrderPaid(String customerId) implements OrderEvent {}

    static class Orders {
        @Durable(name = "shipping", queue = "orders")
        void on(@Observes OrderEvent event) {}

        void on(@Observes DeadLettered letter, Script script) {
            script.see(letter);
        }
    }

    static class Billing {
        @Durable(store = "billing")
        void on(@Observes Note note) {}
    }

    record CustomerLeft(String customerId) {}

    static class Forgetting {
        @Durable
        void on(@Observes CustomerLeft event, Outbox outbox, Journal journal) {
            outbox.erase(Filter.all().payloadContaining(event.customerId()));
            journal.handle("forgotten");
        }
    }

    static class Compensating {
        @Durable(queue = "letters")
        void on(@Observes DeadLettered letter) {}
    }

    static class Language implements ContextPropagator {
        @Override
        public Map<String, String> capture() {
            return Map.of("language", "de");
        }

        @Override
        public Restored restore(Map<String, String> headers) {
            return () -> {};
        }
    }

    @ApplicationScoped
    static class Customers {
        @Inject
        Outbox outbox;

        @Transactional
        public Erasure forget(UUID customerId) {
            // Delete the customer's own rows here, in the same transaction.
            return outbox.erase(Filter.all().payloadContaining(customerId.toString()));
        }
    }

    @Test
    void findsEventsByTypeHeaderAndText() {
        start(manual(Orders.class, Notes.class, Language.class));
        node.fire(new OrderPlaced("42"), new OrderPlaced("421"), new OrderPaid("42"), new Note("\ud800 \"42\"\\"));
        database.execute("UPDATE outbox_delivery SET event_type = 'OrderCreated' WHERE payload LIKE '%421%'");

        Filter filter = Filter.all()
                .type(OrderPlaced.class)
                .header("language", "de")
                .payloadContaining("\"customerId\":\"42\"");
        List<WaitingEvent> found = outbox.waiting(filter).list();

        assertThat(found).hasSize(1);
        assertThat(count(Filter.all().type(OrderPlaced.class))).isEqualTo(2);
        assertThat(count(Filter.all().type(OrderEvent.class))).isEqualTo(3);
        assertThat(count(Filter.all().type("OrderCreated"))).isOne();
        assertThat(count(Filter.all().header("language", "d"))).isZero();
        assertThat(count(Filter.all().payloadContaining("\ud800 \"42\"\\"))).isOne();
    }

    @Test
    void refusesANameThatNothingKnowsButNotAnOrphans() {
        start(manual(Orders.class));
        node.fire(new OrderPaid("1"));
        database.execute("UPDATE outbox_delivery SET handler = 'removed', queue = 'former'");

        assertThatIllegalArgumentException()
                .isThrownBy(() -> outbox.waiting(Filter.all().queue("ordres")))
                .withMessage(
                        "No running node and no stored event has the queue \"ordres\". The nearest name is \"orders\".");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> outbox.erase(Filter.all().handler("remvoed")))
                .withMessageEndingWith("The nearest name is \"removed\".");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> outbox.erase(Filter.all().type(OrderPaid.class.getCanonicalName())))
                .withMessageStartingWith("No observed class and no stored event has the type")
                .withMessageContaining("The nearest name is");
        Filter orphans = Filter.all().handler("removed").queue("former");
        assertThat(outbox.erase(orphans).waiting()).isOne();
        assertThat(count(orphans)).isZero();
    }

    @Test
    void erasesInTheCallersTransactionWhatThatHasFired() {
        start(manual(Orders.class, Customers.class).setting("outbox.history.enabled", "true"));
        var ann = UUID.randomUUID();
        node.fire(new OrderPlaced(ann.toString()));
        outbox.dispatch();
        node.fire(new OrderPaid(ann.toString()), new OrderPaid("bob"));

        assertThatIllegalStateException()
                .isThrownBy(() -> node.transaction(() -> {
                    node.bean(Customers.class).forget(ann);
                    throw new IllegalStateException();
                }));
        Erasure erased = node.inTransaction(() -> {
            outbox.event(new OrderPaid(ann.toString())).fire();
            return node.bean(Customers.class).forget(ann);
        });

        assertThat(erased).isEqualTo(new Erasure(2, 0, 1, 0, List.of()));
        assertThat(waiting()).hasSize(1);
        assertThat(script.seen(DeadLettered.class)).isEmpty();
    }

    @Test
    void aHandlerThatErasesItsOwnEventCommitsOrRollsBackAsUsual() {
        start(manual(Orders.class, Forgetting.class)
                .setting("outbox.history.enabled", "true")
                .setting("outbox.retry.initial-delay", "1h")
                .setting("outbox.retry.max-delay", "1h"));
        node.fire(new OrderPaid("ann@"), new OrderPaid("bob@"));
        outbox.dispatch();
        script.fail("forgotten", 1);
        node.fire(new CustomerLeft("ann@"));

        outbox.dispatch();
        assertThat(rowsWith("ann@")).hasSize(2);
        outbox.waiting(Filter.all()).retryNow();
        outbox.dispatch();

        assertThat(written()).containsExactly("forgotten");
        assertThat(rowsWith("ann@")).isEmpty();
        assertThat(rowsWith("bob@")).hasSize(1);
    }

    @Test
    void erasingAKeyAlsoErasesTheOutboxsOwnEventsThatQuoteIt() {
        start(manual(Steps.class, Compensating.class));
        node.fire(new Step("ann@", "1"), new Step("joann@", "2"));
        String queue = waiting().get(0).event().queue();
        outbox.waiting(Filter.all()).setAside();

        assertThat(outbox.erase(Filter.all().key("ann@").queue("letters")).total())
                .isZero();
        Erasure erased = outbox.erase(Filter.all().key("ann@").queue(queue).type(Step.class));

        assertThat(erased).isEqualTo(new Erasure(1, 1, 0, 0, List.of()));
        assertThat(rowsWith("ann@")).hasSize(2).allMatch(row -> row.contains("joann@"));
    }

    @Test
    void aRunningHandlerRollsBackAndABlockedLaneMovesOn() {
        start(working(Steps.class)
                .setting("outbox.poll-interval", "1h")
                .setting("outbox.retry.initial-delay", "1h")
                .setting("outbox.retry.max-delay", "1h"));
        script.failAlways("ann fails");
        var running = script.block("ann runs");
        node.fire(new Step("a", "ann fails"), new Step("a", "ann follows"), new Step("a", "bob"));
        await().until(() -> count(Filter.all().state(WaitingEvent.State.RETRYING)) == 1);
        node.fire(new Step("b", "ann runs"), new Step("b", "ann is in memory"), new Step("b", "eve"));
        running.awaitReached();

        assertThat(outbox.erase(Filter.all().payloadContaining("ann")).waiting())
                .isEqualTo(4);
        running.open();

        awaitEmpty();
        assertThat(written()).containsExactlyInAnyOrder("bob", "eve");
        assertThat(script.calls()).doesNotContain("ann follows", "ann is in memory");
        assertThat(rowsWith("ann ")).isEmpty();
    }

    @Test
    void leavesNothingWhileEventsAreDeliveredRetriedDeadLetteredAndArchived() {
        var ticks = new AtomicInteger();
        start(working(Notes.class)
                .setting("outbox.retry.max-attempts", "2")
                .setting("outbox.history.enabled", "true")
                .setting("outbox.history.archiver", "table")
                .setting("outbox.history.retention", "1s")
                .setting("outbox.dead-letter.retention", "1s")
                .setting("outbox.history.interval", "100ms")
                .bean(OutboxClock.class, () -> Instant.now().plusSeconds(ticks.get())));

        for (int round = 0; round < 5; round++) {
            String customer = "customer" + round + "@";
            IntStream.range(0, 20).forEach(n -> script.fail(customer + n * 3, 1 + n % 2));
            node.fire(
                    IntStream.range(0, 60).mapToObj(n -> new Note(customer + n)).toArray());
            String reached = customer + round * 12;
            await().until(() -> script.calls(reached) > 0);
            ticks.addAndGet(2);

            assertThat(outbox.erase(Filter.all().payloadContaining(customer)).total())
                    .isEqualTo(60);
            assertThat(rowsWith(customer)).isEmpty();
        }
        assertThat(rowsWith("customer")).isEmpty();
    }

    @Test
    void staysInItsStoreAndSaysWhatItCannotReach(@TempDir Path files) {
        start(manual(Billing.class)
                .store("billing")
                .bean(ArchiveSink.class, batch -> {})
                .setting("outbox.history.enabled", "true")
                .setting("outbox.history.sink.batch-files", files.toString()));
        node.fire(new Note("ann"));
        outbox.dispatch();
        Filter filter = Filter.all().payloadContaining("ann");

        assertThat(outbox.erase(filter))
                .isEqualTo(new Erasure(
                        0,
                        0,
                        0,
                        0,
                        List.of("the archive files in " + files, "the ArchiveSink bean", "the store billing")));
        long erased = 0;
        for (StoreId store : outbox.stores()) {
            erased += outbox.in(store).erase(filter).total();
        }
        assertThat(erased).isOne();
    }

    private long count(Filter filter) {
        return outbox.waiting(filter).count();
    }

    /** Searches every column of every table of the outbox. */
    private List<String> rowsWith(String text) {
        return query("SELECT tablename FROM pg_tables WHERE schemaname = 'public' AND tablename LIKE 'outbox%'")
                .stream()
                .flatMap(table -> query("SELECT t::text FROM " + table + " t").stream())
                .filter(row -> row.contains(text))
                .toList();
    }
}
