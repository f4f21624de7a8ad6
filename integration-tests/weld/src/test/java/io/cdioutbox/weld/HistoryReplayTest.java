package io.cdioutbox.weld;

import static java.lang.annotation.RetentionPolicy.RUNTIME;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.tuple;

import io.cdioutbox.Delivery;
import io.cdioutbox.Durable;
import io.cdioutbox.Filter;
import io.cdioutbox.Ordering;
import io.cdioutbox.OrderingKey;
import io.cdioutbox.WaitingEvent;
import io.cdioutbox.testing.Application;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Qualifier;
import java.lang.annotation.Retention;
import java.time.Instant;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class HistoryReplayTest extends OnPostgres {
    record OrderPlaced(@OrderingKey String order, String customer) {}

    @Qualifier
    @Retention(RUNTIME)
    @interface Urgent {}

    static class Old {
        @Durable(name = "shipping")
        void ship(@Observes OrderPlaced event) {}

        @Durable(name = "mailing", queue = "mail", ordering = Ordering.NONE)
        void mail(@Observes OrderPlaced event) {}
    }

    static class New {
        @Durable(name = "loyalty", queue = "points", key = "customer")
        void award(@Observes OrderPlaced event, Delivery delivery, Journal journal, Script script) {
            script.see(delivery);
            journal.handle(event.order());
        }

        @Durable(name = "express", queue = "express")
        void hurry(@Observes @Urgent OrderPlaced event) {}
    }

    static class Counting {
        @Durable(name = "counting", key = "customer")
        void count(@Observes OrderPlaced event, Delivery delivery, Script script) {
            script.see(delivery);
        }
    }

    static class InBilling {
        @Durable(name = "invoicing", store = "billing")
        void invoice(@Observes OrderPlaced event, Journal journal) {
            journal.callOut(event.order());
        }
    }

    @Test
    void aNewHandlerGetsEachPastEventOnceInItsOwnLanes() {
        start(withHistory(Old.class, Notes.class));
        List<String> orders = IntStream.range(0, 20).mapToObj(n -> "order " + n).toList();
        orders.forEach(order -> node.fire(new OrderPlaced(order, "ann"), new Note("note of " + order)));
        node.transaction(() -> outbox.event(new OrderPlaced("keyed", "ann"))
                .key("given")
                .occurredAt(Instant.EPOCH)
                .fire());
        outbox.dispatch();
        // As release 1.0.0 stored a given key.
        database.execute("UPDATE outbox_history SET trace_headers = NULL");
        redeploy(withHistory(Old.class, New.class));
        node.fire(new OrderPlaced("delivered since", "bob"));
        outbox.dispatch();
        node.fire(new OrderPlaced("waiting since", "bob"));
        outbox.dispatch("mail");

        long replayed = outbox.history(Filter.all().type(OrderPlaced.class)).replayTo("loyalty");

        assertThat(replayed).isEqualTo(21);
        assertThat(outbox.history(Filter.all()).replayTo("loyalty")).isZero();
        outbox.dispatch();
        assertThat(outbox.history(Filter.all()).replayTo("loyalty")).isZero();
        assertThat(script.calls()).filteredOn(call -> call.startsWith("order")).isEqualTo(orders);
        assertThat(script.seen(Delivery.class))
                .hasSize(23)
                .filteredOn(delivery -> delivery.headers().containsKey("outbox-replayed"))
                .extracting(Delivery::key, delivery -> delivery.firedAt().equals(Instant.EPOCH))
                .containsOnly(tuple("ann", false), tuple("given", true));
        assertThat(query("SELECT DISTINCT queue || home_lane FROM outbox_history WHERE event_key = 'ann'"))
                .singleElement()
                .asString()
                .startsWith("points");
    }

    @Test
    void tellsEqualEventsOfOneMillisecondApartByTheKeysThatTheyWereGiven() {
        start(withHistory(Old.class));
        for (String key : List.of("a", "b", "c")) {
            node.transaction(
                    () -> outbox.event(new OrderPlaced("c", "ann")).key(key).fire());
        }
        outbox.dispatch();
        database.execute("UPDATE outbox_history SET fired_at = (SELECT min(fired_at) FROM outbox_history)");
        redeploy(withHistory(Old.class, Counting.class));

        assertThat(outbox.history(Filter.all().key("b")).replayTo("counting")).isOne();
        outbox.dispatch();
        assertThat(outbox.history(Filter.all()).replayTo("counting")).isEqualTo(2);
        outbox.dispatch();

        assertThat(script.seen(Delivery.class)).extracting(Delivery::key).containsExactlyInAnyOrder("a", "b", "c");
    }

    @Test
    void doesNotBringBackAnEventThatWasReplacedForTheHandler() {
        start(withHistory(Old.class, New.class));
        for (String order : List.of("stale", "current")) {
            node.transaction(() -> outbox.event(new OrderPlaced(order, "ann"))
                    .replacing("state")
                    .fire());
            outbox.dispatch("mail");
        }
        outbox.dispatch();

        assertThat(outbox.history(Filter.all()).replayTo("loyalty")).isZero();

        outbox.dispatch();
        assertThat(script.calls()).containsExactly("current");
    }

    @Test
    void aHandlerInAnotherStoreGetsNoEventTwice() {
        start(withHistory(Old.class));
        node.fire(new OrderPlaced("past", "ann"));
        outbox.dispatch();
        redeploy(withHistory(Old.class, InBilling.class).store("billing"));
        node.transaction(
                () -> outbox.event(new OrderPlaced("since", "ann")).key("given").fire());
        outbox.dispatch();

        assertThat(outbox.history(Filter.all()).replayTo("invoicing")).isOne();

        outbox.dispatch();
        assertThat(script.calls()).containsExactly("since", "past");
    }

    @Test
    void refusesWhatCannotBeMeantAndLeavesAnUnreadableEventToFailAtDelivery() {
        start(withHistory(Old.class));
        node.fire(new OrderPlaced("broken", "ann"));
        outbox.dispatch();
        database.execute("UPDATE outbox_history SET payload = '{'");
        redeploy(withHistory(Old.class, New.class));

        assertThatIllegalArgumentException()
                .isThrownBy(() -> outbox.history(Filter.all()).replayTo("loyality"))
                .withMessageEndingWith("The nearest name is \"loyalty\".");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> outbox.history(Filter.all()).replayTo("points"))
                .withMessageEndingWith("That is the name of a queue. Give one of its handlers: [loyalty].");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> outbox.history(Filter.all().type(Note.class)).replayTo("loyalty"))
                .withMessageContaining("but the filter has the type " + Note.class.getName());
        assertThatIllegalArgumentException()
                .isThrownBy(() -> outbox.history(Filter.all()).replayTo("express"))
                .withMessageContaining("qualifier");
        assertThat(outbox.history(Filter.all().handler("shipping")).replayTo("express"))
                .isOne();
        outbox.dispatch();
        assertThat(waiting())
                .extracting(event -> event.event().key(), WaitingEvent::attempts)
                .containsExactly(tuple("broken", 1));
    }

    private Application withHistory(Class<?>... beans) {
        return manual(beans).setting("outbox.history.enabled", "true");
    }
}
