package io.cdioutbox.internal.payload.key;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.cdioutbox.EventId;
import io.cdioutbox.OrderingKey;
import java.time.Instant;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The composite key of docs/events.md is here. */
class EventMemberTest {

    private record Paid(@OrderingKey UUID orderId, @EventId String providerId) {}

    @Test
    void aRecordComponentIsAKeyOrAnId() {
        Paid event = new Paid(new UUID(0, 1), null);

        assertThat(keyOf(event)).isEqualTo("00000000-0000-0000-0000-000000000001");
        assertThat(EventMember.annotated(Paid.class, EventId.class)
                        .orElseThrow()
                        .textOf(event))
                .isNull();
        assertThat(EventMember.annotated(Slot.class, EventId.class)).isEmpty();
    }

    interface OfAccount<K> {
        @OrderingKey
        K account();
    }

    record Debited(@OrderingKey Long account) implements OfAccount<Long> {}

    record Credited(String account) implements OfAccount<String> {}

    static class Base {
        @OrderingKey
        private int tenant = 7;

        public boolean isUrgent() {
            return tenant == 7;
        }
    }

    static class Derived extends Base {}

    @Test
    void aKeyIsInheritedFromInterfacesAndSuperclasses() {
        assertThat(keyOf(new Debited(5L))).isEqualTo("5");
        assertThat(keyOf(new Credited("a "))).isEqualTo("a ");
        assertThat(keyOf(new Derived())).isEqualTo("7");
    }

    @Test
    void aMemberIsFoundByName() {
        assertThat(EventMember.named(Derived.class, "urgent").textOf(new Derived()))
                .isEqualTo("true");
        assertThat(EventMember.named(OfAccount.class, "account").textOf(new Debited(5L)))
                .isEqualTo("5");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> EventMember.named(Paid.class, "order"))
                .withMessageContaining("[orderId, providerId]");
    }

    record Slot(String warehouse, String sku) {}

    record StockMoved(String warehouse, String sku, int quantity) {
        @OrderingKey
        Slot slot() {
            return new Slot(warehouse, sku);
        }
    }

    @Test
    void differentCompositeKeysHaveDifferentTexts() {
        assertThat(keyOf(new StockMoved("north", "tea", 1))).isEqualTo("[\"north\",\"tea\"]");
        assertThat(Stream.of(
                                new Slot("a\",\"b", "c"),
                                new Slot("a", "b\",\"c"),
                                new Slot("a", null),
                                new Slot("a", "null"))
                        .map(EventMember::text))
                .doesNotHaveDuplicates();
    }

    record AccountId(long value) {}

    @Test
    void recordsOfOneInterfaceAreDifferentIds() {
        assertThat(EventMember.text(new Debited(5L))).isEqualTo("Debited[\"5\"]");
        assertThat(EventMember.text(new Credited("5"))).isEqualTo("Credited[\"5\"]");
    }

    enum Region {
        NORTH {
            @Override
            public String toString() {
                return "translated";
            }
        }
    }

    static final class Printed {
        private final Object content;

        Printed(Object content) {
            this.content = content;
        }

        @Override
        public String toString() {
            return "#" + content;
        }
    }

    @Test
    void textDependsOnTheValueAlone() {
        assertThat(Stream.of(
                                Region.NORTH,
                                Date.from(Instant.EPOCH),
                                Optional.of(5),
                                new AccountId(5),
                                new Printed("a@b.example"))
                        .map(EventMember::text))
                .containsExactly("NORTH", "1970-01-01T00:00:00Z", "5", "5", "#a@b.example");
    }

    static final class Fixed {
        @Override
        public int hashCode() {
            return 0x1234abcd;
        }

        @Override
        public boolean equals(Object other) {
            return other instanceof Fixed;
        }
    }

    static Stream<Object> unstable() {
        return Stream.of(
                new Object(), new byte[1], Set.of(1), Map.of(1, 2), List.of(new Derived()), new Printed(new Fixed()));
    }

    @ParameterizedTest
    @MethodSource("unstable")
    void aValueWithNoStableTextIsRefused(Object value) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> EventMember.text(value))
                .withMessageContaining("no stable text");
    }

    record Twice(@OrderingKey String one, @OrderingKey String other) {}

    record Tags(Set<String> names) {}

    record Unordered(@OrderingKey Tags tags) {}

    @Test
    void twoKeysOrAnUnstableTypeAreRefusedFromTheClassAlone() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> EventMember.annotated(Twice.class, OrderingKey.class))
                .withMessageContainingAll("one and other", "Keep one");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> EventMember.annotated(Unordered.class, OrderingKey.class))
                .withMessageContainingAll("Unordered.tags", "java.util.Set");
    }

    private static String keyOf(Object event) {
        return EventMember.annotated(event.getClass(), OrderingKey.class)
                .orElseThrow()
                .textOf(event);
    }
}
