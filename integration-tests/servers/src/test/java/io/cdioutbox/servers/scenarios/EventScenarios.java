package io.cdioutbox.servers.scenarios;

import static org.assertj.core.api.Assertions.assertThat;

import io.cdioutbox.ContextPropagator;
import io.cdioutbox.Durable;
import io.cdioutbox.EventId;
import io.cdioutbox.EventType;
import io.cdioutbox.Filter;
import io.cdioutbox.OrderingKey;
import io.cdioutbox.Outbox;
import io.cdioutbox.Upcaster;
import io.cdioutbox.WaitingEvent;
import io.cdioutbox.servers.app.model.Notebook;
import io.cdioutbox.servers.app.model.Said;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Inject;
import jakarta.json.Json;
import jakarta.json.JsonObject;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.Test;

/** What was fired is what arrives, with the server's own JSON-B. */
public interface EventScenarios extends Scenarios {
    Map<String, Object> ARRIVED = new ConcurrentHashMap<>();
    ThreadLocal<String> TENANT = new ThreadLocal<>();

    @Test
    default void recordsAndSealedHierarchiesArriveEqual() {
        var event = new Invoice(
                newTopic(),
                new BigDecimal("10.50"),
                Instant.now(),
                LocalDate.of(2020, 2, 29),
                List.of(new Card("nul \0, emoji \uD83D\uDE00, lone \uD800"), new Cash(Long.MAX_VALUE)),
                Map.of("n", 1L));
        commit(event);
        eventually(() -> assertThat(ARRIVED).containsEntry(event.topic(), event));
    }

    @Test
    default void aClassWithGettersOnlyKeepsItsMembers() {
        String topic = newTopic();
        commit(new Receipt(topic, 7));
        awaitNotes(topic, "7");
    }

    @Test
    default void skipsADuplicateIdAndLeavesTheTransactionUsable() {
        String topic = newTopic();
        commit(new Webhook(topic, "first"));
        commit(new Webhook(topic, "second"), new Said(topic + "after", "stored"));
        awaitNotes(topic + "after", "stored");
        awaitNotes(topic, "first");
    }

    @Test
    default void aDelayedEventJoinsTheEndOfItsLane() {
        String topic = newTopic();
        Outbox outbox = bean(Outbox.class);
        notebook().inTransaction(entities -> {
            assertThat(outbox.event(new Said(topic, "late"))
                            .id(topic)
                            .notBefore(Instant.now().plusSeconds(3600))
                            .fire())
                    .isTrue();
            assertThat(outbox.event(new Said(topic, "twin")).id(topic).fire()).isFalse();
        });
        assertSaidExactly(topic);
        assertThat(outbox.waiting(Filter.all().key(topic).state(WaitingEvent.State.DELAYED))
                        .retryNow())
                .isEqualTo(1);
        awaitNotes(topic, "end", "late");
    }

    @Test
    default void restoresAPropagatedContextForItsOwnDeliveryOnly() {
        String topic = newTopic();
        TENANT.set("acme");
        try {
            commit(new Renamed(topic, "a"));
        } finally {
            TENANT.remove();
        }
        commit(new Renamed(topic, "b"));
        awaitNotes(topic, "a for acme", "b for null");
    }

    @Test
    default void upcastsWhatAnOlderVersionStored() {
        String topic = newTopic();
        notebook().inTransaction(entities -> {
            fire(new Renamed(topic, "old"));
            bean(Outbox.class).statistics(); // The row is inserted for this call to see.
            entities.createNativeQuery("UPDATE " + tablePrefix() + "delivery SET type_version = 1 WHERE payload LIKE '%"
                            + topic + "%'")
                    .executeUpdate();
        });
        awaitNotes(topic, "old, upcast for null");
    }

    String tablePrefix();

    sealed interface Payment {}

    record Card(String holder) implements Payment {}

    record Cash(long cents) implements Payment {}

    record Invoice(
            String topic,
            BigDecimal total,
            Instant at,
            LocalDate due,
            List<Payment> payments,
            Map<String, Long> counts) {}

    record Webhook(@EventId @OrderingKey String topic, String text) {}

    @EventType(name = "renamed", version = 2)
    record Renamed(@OrderingKey String topic, String text) {}

    final class Receipt {
        private final String topic;
        private final int number;

        public Receipt(String topic, int number) {
            this.topic = topic;
            this.number = number;
        }

        public String getTopic() {
            return topic;
        }

        public int getNumber() {
            return number;
        }
    }

    @ApplicationScoped
    class Reader {
        @Inject
        Notebook notebook;

        @Durable
        void on(@Observes Invoice invoice) {
            ARRIVED.put(invoice.topic(), invoice);
        }

        @Durable
        void on(@Observes Receipt receipt) {
            notebook.write(receipt.getTopic(), "" + receipt.getNumber());
        }

        @Durable
        void on(@Observes Webhook webhook) {
            notebook.write(webhook.topic(), webhook.text());
        }

        @Durable
        void on(@Observes Renamed renamed) {
            notebook.write(renamed.topic(), renamed.text() + " for " + TENANT.get());
        }
    }

    @ApplicationScoped
    class Tenants implements ContextPropagator {
        @Override
        public Map<String, String> capture() {
            return TENANT.get() == null ? Map.of() : Map.of("tenant", TENANT.get());
        }

        @Override
        public Restored restore(Map<String, String> headers) {
            TENANT.set(headers.get("tenant"));
            return TENANT::remove;
        }
    }

    @ApplicationScoped
    class FromFirstVersion implements Upcaster {
        @Override
        public Class<?> type() {
            return Renamed.class;
        }

        @Override
        public int fromVersion() {
            return 1;
        }

        @Override
        public JsonObject upcast(JsonObject payload) {
            return Json.createObjectBuilder(payload)
                    .add("text", payload.getString("text") + ", upcast")
                    .build();
        }
    }
}
