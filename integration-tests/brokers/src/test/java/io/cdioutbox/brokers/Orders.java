package io.cdioutbox.brokers;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;

import io.cloudevents.CloudEvent;
import jakarta.json.bind.Jsonb;
import jakarta.json.bind.JsonbBuilder;
import java.util.HashSet;
import java.util.List;
import java.util.stream.LongStream;

/** A stream of orders, and the check that it has arrived. */
final class Orders {
    private static final Jsonb JSON = JsonbBuilder.create();

    private Orders() {}

    static List<OrderPlaced> between(long first, long end) {
        return LongStream.range(first, end).mapToObj(OrderPlaced::of).toList();
    }

    /** The orders in these events, without those whose id is a repeat. */
    static List<OrderPlaced> in(List<CloudEvent> events) {
        var seen = new HashSet<String>();
        return events.stream()
                .filter(event -> seen.add(event.getId()))
                .map(event -> JSON.fromJson(new String(event.getData().toBytes(), UTF_8), OrderPlaced.class))
                .toList();
    }

    static void assertOnceAndInOrder(List<OrderPlaced> arrived, List<OrderPlaced> fired) {
        assertThat(arrived.size()).as("the number of orders").isEqualTo(fired.size());
        assertThat(arrived.stream().collect(groupingBy(OrderPlaced::customer)))
                .isEqualTo(fired.stream().collect(groupingBy(OrderPlaced::customer)));
    }
}
