package io.cdioutbox.internal.payload;

import static org.assertj.core.api.Assertions.assertThat;

import io.cdioutbox.EventType;
import io.cdioutbox.Upcaster;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.json.Json;
import jakarta.json.JsonObject;
import jakarta.json.bind.adapter.JsonbAdapter;
import jakarta.json.bind.annotation.JsonbDateFormat;
import jakarta.json.bind.annotation.JsonbTypeAdapter;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** The examples of docs/changing-events.md are here. */
class ChangingEventsTest {

    sealed interface OrderEvent {}

    @EventType(name = "order-shipped", aliases = "com.shop.OrderSent")
    record OrderShipped(String orderId) implements OrderEvent {}

    @EventType(name = "order-placed", version = 2)
    record OrderPlaced(String orderId, BigDecimal total) implements OrderEvent {}

    @ApplicationScoped
    static class CentsToTotal implements Upcaster {
        @Override
        public Class<?> type() {
            return OrderPlaced.class;
        }

        @Override
        public int fromVersion() {
            return 1;
        }

        @Override
        public JsonObject upcast(JsonObject payload) {
            long cents = payload.getJsonNumber("cents").longValueExact();
            return Json.createObjectBuilder(payload)
                    .remove("cents")
                    .add("total", BigDecimal.valueOf(cents, 2))
                    .build();
        }
    }

    private static final Codecs CODECS = Codecs.upcasting(new CentsToTotal());
    private static final OrderPlaced PLACED = new OrderPlaced("7", new BigDecimal("19.90"));
    private static final String VERSION_1 = "{\"orderId\":\"7\",\"cents\":1990}";

    @Test
    void anEventIsStoredUnderItsNameAndVersion() {
        assertThat(CODECS.fire(PLACED, OrderPlaced.class, OrderEvent.class))
                .isEqualTo(new Payload("order-placed", 2, "{\"orderId\":\"7\",\"total\":19.90}"));
    }

    @Test
    void theNameEachAliasAndTheClassNameAreAllRead() {
        assertThat(CODECS.firing().names(OrderShipped.class))
                .containsExactly("order-shipped", "com.shop.OrderSent", OrderShipped.class.getName())
                .allSatisfy(name -> assertThat(
                                CODECS.reading().read(new Payload(name, 1, "{\"orderId\":\"7\"}"), OrderEvent.class))
                        .isEqualTo(new OrderShipped("7")));
    }

    @Test
    void anUpcasterConvertsAnOlderVersion() {
        assertThat(CODECS.reading().read(new Payload("order-placed", 1, VERSION_1), OrderEvent.class))
                .isEqualTo(PLACED);
    }

    record Digest(List<OrderPlaced> orders) {}

    @Test
    void anUpcasterAlsoConvertsAnEventThatIsNestedInAnother() {
        Digest digest = new Digest(List.of(PLACED));

        assertThat(CODECS.read(Digest.class, "{\"orders\":[" + VERSION_1 + "]}"))
                .isEqualTo(digest);
        CODECS.assertArrivesEqual(digest);
    }

    @EventType(version = 2)
    @JsonbTypeAdapter(RouteAdapter.class)
    record Route(String stops) {}

    static class RouteAdapter implements JsonbAdapter<Route, Map<String, String>> {
        @Override
        public Map<String, String> adaptToJson(Route route) {
            return Map.of("steps", route.stops());
        }

        @Override
        public Route adaptFromJson(Map<String, String> stored) {
            return new Route(stored.get("steps"));
        }
    }

    record Trip(Route route) {}

    @Test
    void anUpcasterAlsoConvertsANestedClassThatHasAnAdapter() {
        Codecs codecs = Codecs.upcasting(new Step(Route.class, 1));

        assertThat(codecs.read(Trip.class, "{\"route\":{\"steps\":\"a\"}}")).isEqualTo(new Trip(new Route("a1")));
        codecs.assertArrivesEqual(new Trip(new Route("a")));
    }

    public record Statement(@JsonbDateFormat("dd.MM.yyyy") LocalDate day, Map<String, Digest> digests) {}

    @Test
    void aVersionWhoseUpcastersJsonbWouldSkipFailsTheDeployment() {
        assertThat(CODECS.problems(Statement.class))
                .singleElement()
                .asString()
                .contains("Statement", "OrderPlaced", "would not run");
    }

    @Test
    void aVersionThatCannotBeUpcastWaits() {
        assertThat(List.of(
                        CODECS.unreadable(new Payload("order-placed", 3, "{}"), OrderEvent.class),
                        CODECS.unreadable(new Payload("order-placed", 1, "{}"), OrderEvent.class),
                        Codecs.knowing().unreadable(new Payload("order-placed", 1, "{}"), OrderEvent.class)))
                .noneMatch(UnreadableEvent::hopeless)
                .satisfiesExactly(
                        newer -> assertThat(newer).hasMessageContaining("version 3"),
                        failed -> assertThat(failed).hasMessageContaining("CentsToTotal"),
                        missing -> assertThat(missing).hasMessageContaining("Add an Upcaster from version 1"));
    }

    @EventType(version = 4)
    record Traced(String steps) {}

    record Step(Class<?> type, int fromVersion) implements Upcaster {
        @Override
        public JsonObject upcast(JsonObject payload) {
            return Json.createObjectBuilder()
                    .add("steps", payload.getString("steps") + fromVersion)
                    .build();
        }
    }

    @Test
    void upcastersRunInTheOrderOfTheirVersionsAndTheOldestMayBeRetired() {
        Codecs codecs = Codecs.upcasting(new Step(Traced.class, 3), new Step(Traced.class, 2));

        assertThat(codecs.problems(Traced.class)).isEmpty();
        assertThat(codecs.reading().read(new Payload(Traced.class.getName(), 2, "{\"steps\":\"\"}"), Traced.class))
                .isEqualTo(new Traced("23"));
    }

    @Test
    void gapsDuplicatesAndIdleUpcastersFailTheDeployment() {
        Codecs codecs = Codecs.upcasting(
                new Step(Traced.class, 1),
                new Step(Traced.class, 1),
                new Step(Traced.class, 3),
                new Step(Traced.class, 4));

        assertThat(codecs.problems(Traced.class))
                .satisfiesExactly(
                        duplicate -> assertThat(duplicate).contains("also reads version 1"),
                        idle -> assertThat(idle).contains("would never run"),
                        gap -> assertThat(gap).contains("no Upcaster reads version 2"));
    }

    @EventType(aliases = "order-shipped", version = 0)
    record Rival() {}

    @Test
    void aClashingNameOrAVersionBelowOneFailsTheDeployment() {
        assertThat(Codecs.knowing(Rival.class).problems(OrderEvent.class))
                .satisfiesExactly(
                        version -> assertThat(version).contains("Rival", "version 0"),
                        clash -> assertThat(clash).contains("'order-shipped'", "Rival", "OrderShipped"));
    }
}
