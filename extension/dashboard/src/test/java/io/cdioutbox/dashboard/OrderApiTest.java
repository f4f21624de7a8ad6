package io.cdioutbox.dashboard;

import static io.cdioutbox.dashboard.WaitReason.BACKOFF;
import static io.cdioutbox.dashboard.WaitReason.BEHIND;
import static io.cdioutbox.dashboard.WaitReason.DELAYED;
import static io.cdioutbox.dashboard.WaitReason.HELD;
import static io.cdioutbox.dashboard.WaitReason.NO_WORKER;
import static io.cdioutbox.dashboard.WaitReason.PAUSED;
import static io.cdioutbox.dashboard.WaitReason.RATE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.assertj.core.api.InstanceOfAssertFactories.LIST;

import io.cdioutbox.Durable;
import io.cdioutbox.EventType;
import io.cdioutbox.Filter;
import io.cdioutbox.Ordering;
import io.cdioutbox.OrderingKey;
import io.cdioutbox.PermanentFailure;
import io.cdioutbox.WaitingEvent.State;
import io.cdioutbox.dashboard.OperatorAction.Kind;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Observes;
import java.io.UncheckedIOException;
import java.net.ConnectException;
import java.net.URLEncoder;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;
import java.util.logging.Logger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;

/** Finding one order, seeing why it waits, and removing it. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class OrderApiTest {
    private static final String CARD = "4111-secret";

    @AutoClose
    private final DashboardFixture dashboard =
            new DashboardFixture(application -> application.beans(Shop.class).tenants("acme"));

    private String order;

    public record Placed(@OrderingKey String order, String card) {}

    @EventType(name = "reminder")
    public record Reminder(@OrderingKey String order) {}

    @ApplicationScoped
    static class Shop {
        @Durable(queue = "stock", ordering = Ordering.PER_KEY)
        void reserve(@Observes Placed placed) {}

        @Durable(queue = "cards", ordering = Ordering.PER_KEY)
        void charge(@Observes Placed placed) {
            throw new UncheckedIOException("Cannot charge", new ConnectException("Refused " + placed.card()));
        }

        @Durable(queue = "receipts", ordering = Ordering.PER_KEY)
        void mail(@Observes Placed placed) {
            throw new PermanentFailure("No mailbox");
        }

        @Durable(queue = "reminders", rate = "30/m")
        void remind(@Observes Reminder reminder) {}
    }

    @BeforeEach
    void placeAnOrder() {
        dashboard.reset(DashboardFixture.DEFAULTS);
        dashboard.outbox.resume("cards");
        order = UUID.randomUUID().toString();
        place(order);
    }

    @Test
    void aKeyAnIdAndAShortIdAllGiveTheWholeStory() {
        place("another");
        List<Map<String, Object>> story = dashboard.items("search?q=" + order);

        assertThat(story)
                .extracting("key", "queue", "state")
                .containsExactlyInAnyOrder(
                        tuple(order, "stock", "DELIVERED"),
                        tuple(order, "cards", State.RETRYING),
                        tuple(order, "receipts", "DEAD"));
        assertThat(story.toString()).doesNotContain("secret");
        for (Map<String, Object> event : story) {
            String id = (String) event.get("id");
            for (String text : List.of(id, id.substring(28), "+" + id.toUpperCase(Locale.ROOT) + "+")) {
                assertThat(dashboard.items("search?q=" + text)).as(text).isEqualTo(story);
            }
        }
        assertThat(dashboard.items("search?q=+" + order.toUpperCase(Locale.ROOT)))
                .isEqualTo(story);
    }

    @Test
    void aSearchStaysInItsTenant() {
        Object id = dashboard.items("waiting").get(0).get("id");

        dashboard.node.asTenant("acme", () -> {
            assertThat(dashboard.items("search?q=" + order)).isEmpty();
            assertThat(dashboard.items("search?q=" + id)).isEmpty();
            assertThat(dashboard.get("search?store=default&q=" + order).status())
                    .isEqualTo(403);
            assertThat(dashboard.post("erase?key=" + order).body().get("count")).isEqualTo(0L);
        });
    }

    @Test
    void aSearchSaysThatThereIsMore() {
        assertThat(dashboard.body("search?q=" + order)).containsEntry("truncated", false);

        dashboard.node.fire(
                IntStream.range(0, 100).mapToObj(n -> new Reminder(order)).toArray());

        assertThat(dashboard.body("search?q=" + order)).containsEntry("truncated", true);
    }

    @Test
    void aHiddenPayloadCannotBeSearched() {
        for (String path : List.of("search", "waiting", "history/count", "dead-letters/causes")) {
            assertThat(dashboard.get(path + "?payload=4111").status()).isEqualTo(403);
        }
        assertThat(dashboard.post("erase?payload=4111").status()).isEqualTo(403);
        assertThat(dashboard.items("search?q=" + CARD)).isEmpty();
        assertThat(dashboard.items("waiting?error=java.net.ConnectException:+Refused+" + CARD))
                .isEmpty();

        dashboard.reset(new Options(true, false, "outbox-admin"));
        place("shown-" + order);
        assertThat(dashboard.items("search?payload=shown-" + order)).hasSize(3);
    }

    @Test
    void whatARowShowsWorksAsAFilter() {
        assertThat(dashboard.items("waiting").get(0))
                .containsEntry("rootCause", "java.net.ConnectException: Refused ***");

        for (String filter : List.of(
                "exception=UncheckedIOException",
                "error=UncheckedIOException",
                "error=java.net.ConnectException",
                "handler=" + URLEncoder.encode("OrderApiTest$Shop#charge(Placed)", UTF_8))) {
            assertThat(dashboard.items("waiting?" + filter)).as(filter).hasSize(1);
        }
        assertThat(dashboard.items("waiting?exception=java.net.ConnectException"))
                .isEmpty();
        assertThat(dashboard.get("waiting?handler=Shop%23charge(Placed)").status())
                .isEqualTo(400);
    }

    @Test
    void anEventSaysWhichOneItIsBehindAndThatItsQueueIsPaused() {
        dashboard.node.fire(new Placed(order, CARD));
        dashboard.outbox.pause("cards");

        var events = dashboard.items("waiting?queue=cards");

        Object head = events.get(0).get("id");
        assertThat(events)
                .extracting(event -> event.get("waitsFor"), event -> event.get("head"))
                .containsExactly(
                        tuple(List.of(PAUSED, BACKOFF, NO_WORKER), null),
                        tuple(List.of(PAUSED, BEHIND, NO_WORKER), Map.of("id", head, "state", State.RETRYING)));
        dashboard.post("waiting/retry?id=" + head);
        assertThat(dashboard.body("event?id=" + head)).containsEntry("waitsFor", List.of(PAUSED, NO_WORKER));
        assertThat(dashboard.post("waiting/retry?id=" + head).toString()).contains("due already", "PAUSED");
    }

    @Test
    void anEventSaysThatItIsHeldDelayedOrUnderARate() {
        dashboard.order(DashboardFixture.Problem.LIMIT, "Ann", 1);
        dashboard.node.fire(new Reminder(order));
        remind(order);

        assertThat(dashboard.items("waiting?queue=orders").get(0).get("waitsFor"))
                .asInstanceOf(LIST)
                .startsWith(HELD);
        assertThat(dashboard.items("waiting?queue=reminders"))
                .extracting("waitsFor", "callsPerSecond", "named")
                .containsExactly(
                        tuple(List.of(NO_WORKER, RATE), 0.5, false), tuple(List.of(DELAYED, NO_WORKER), 0.5, true));
    }

    @Test
    void listsTheHandlersWithWhatTheyObserve() {
        assertThat(dashboard.items("handlers"))
                .extracting(handler -> tuple(
                        handler.get("name"),
                        handler.get("type"),
                        handler.get("queue"),
                        handler.get("ordering"),
                        handler.get("callsPerSecond")))
                .contains(
                        tuple(Shop.class.getName() + "#remind(Reminder)", "reminder", "reminders", Ordering.FIFO, 0.5),
                        tuple(
                                Shop.class.getName() + "#charge(Placed)",
                                Placed.class.getName(),
                                "cards",
                                Ordering.PER_KEY,
                                null));
    }

    @Test
    void cancelsAnEventByItsNameAndAuditsThat() {
        remind("r-1");
        remind("r-2");

        assertThat(List.of(
                        dashboard.post("cancel?type=reminder&name=r-1"),
                        dashboard.post("cancel?type=reminder&name=r-1"),
                        dashboard.post("cancel?type=java.lang.String&name=r-2")))
                .extracting(JsonResponse::status)
                .containsExactly(200, 404, 400);

        assertThat(dashboard.items("waiting?queue=reminders")).hasSize(1);
        assertThat(dashboard.audited)
                .extracting(OperatorAction::kind, OperatorAction::target)
                .containsExactly(tuple(Kind.DISCARD, Map.of("action", "cancel", "type", "reminder", "name", "***")));
    }

    @Test
    void cancelsNothingIfTheNameIsThatOfAnotherEventThanTheOneMeant() {
        remind("r-1");
        remind("r-2");
        String cancelFirst = "cancel?type=" + Reminder.class.getName() + "&id="
                + dashboard.items("waiting?queue=reminders").get(0).get("id");

        assertThat(List.of(
                        dashboard.post(cancelFirst + "&name=r-2"),
                        dashboard.post(cancelFirst + "&name=r-1"),
                        dashboard.post(cancelFirst + "&name=r-2")))
                .extracting(JsonResponse::status)
                .containsExactly(409, 200, 409);
        assertThat(dashboard.items("waiting?queue=reminders")).hasSize(1);
    }

    @Test
    void erasesAnOrderAndKeepsItsKeyOutOfTheAuditAndTheLog() {
        place("other-" + order);
        var lines = new ArrayList<String>();
        var logger = Logger.getLogger(Audit.class.getName());
        logger.setFilter(line -> lines.add(line.getMessage()));
        JsonResponse response;
        try {
            response = dashboard.post("erase?at-most=3&key=" + order);
        } finally {
            logger.setFilter(null);
        }

        assertThat(response.body())
                .extracting("count", "waiting", "deadLetters", "history")
                .containsExactly(3L, 1L, 1L, 1L);
        assertThat(dashboard.items("search?q=" + order)).isEmpty();
        assertThat(dashboard.items("search?q=other-" + order)).hasSize(3);
        assertThat(dashboard.audited)
                .extracting(OperatorAction::target, OperatorAction::count)
                .containsExactly(tuple(Map.of("action", "erase", "key", "***"), 3L));
        assertThat(lines).singleElement().asString().doesNotContain(order);
    }

    @Test
    void erasesNothingIfANewEventHasTakenThePlaceOfOneThatWasSeen() {
        var newest = (Instant) dashboard.items("search?q=" + order).get(2).get("firedAt");
        String erase = "erase?at-most=3&key=" + order + "&none-since=";
        dashboard.outbox.deadLetters(Filter.all().key(order)).discard();
        dashboard.node.transaction(() -> dashboard
                .outbox
                .event(new Reminder(order))
                .occurredAt(newest.plusSeconds(1))
                .fire());

        assertThat(dashboard.post(erase + newest.plusMillis(1)).status()).isEqualTo(409);
        assertThat(dashboard.post(erase + newest.plusSeconds(2)).body().get("count"))
                .isEqualTo(3L);
    }

    @Test
    void removesNothingWithoutASubjectAConfirmationOrAnAudit() {
        remind(order);
        assertThat(dashboard.post("erase?queue=cards").status()).isEqualTo(400);
        assertThat(dashboard.post("erase?key=").status()).isEqualTo(400);
        assertThat(dashboard.post("erase?at-most=3&key=" + order).status()).isEqualTo(409);
        dashboard.node.bean(DashboardFixture.Handlers.class).auditTo(List.of());
        assertThat(dashboard.post("erase?key=" + order).status()).isEqualTo(500);
        assertThat(dashboard.post("cancel?type=reminder&name=" + order).status())
                .isEqualTo(500);

        assertThat(dashboard.items("search?q=" + order)).hasSize(4);
        assertThat(dashboard.outbox.waiting(Filter.all().key(order)).count()).isEqualTo(2);
    }

    private void place(String key) {
        dashboard.node.fire(new Placed(key, CARD));
        dashboard.outbox.dispatch("stock", "cards", "receipts");
    }

    private void remind(String name) {
        dashboard.node.transaction(() -> dashboard
                .outbox
                .event(new Reminder(order))
                .delay(Duration.ofDays(1))
                .replacing(name)
                .fire());
    }
}
