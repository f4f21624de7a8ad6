package io.cdioutbox.dashboard;

import io.cdioutbox.OutboxStatus;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Map;
import java.util.function.ToLongFunction;

/** Turns this node's running totals into rates over the last minute. The {@link Overview}'s lock guards it. */
final class Rates {
    private static final Duration AVERAGED = Duration.ofMinutes(1);
    private static final Duration SHORTEST = Duration.ofSeconds(1);

    private final Deque<Reading> readings = new ArrayDeque<>();

    void add(Instant now, OutboxStatus status) {
        readings.removeIf(reading ->
                reading.at().isBefore(now.minus(AVERAGED)) || reading.at().isAfter(now));
        readings.add(new Reading(now, status));
    }

    /** The members of a queue's JSON. There are none until two readings lie far enough apart. */
    Map<String, Object> of(String queue) {
        Duration span =
                Duration.between(readings.getFirst().at(), readings.getLast().at());
        return span.compareTo(SHORTEST) < 0
                ? Map.of()
                : Map.of(
                        "deliveredPerSecond", perSecond(queue, OutboxStatus.Queue::delivered, span),
                        "failedPerSecond", perSecond(queue, OutboxStatus.Queue::failed, span));
    }

    private double perSecond(String queue, ToLongFunction<OutboxStatus.Queue> total, Duration span) {
        long first = total.applyAsLong(readings.getFirst().status().queue(queue));
        long last = total.applyAsLong(readings.getLast().status().queue(queue));
        return (last - first) * 1000.0 / span.toMillis();
    }

    private record Reading(Instant at, OutboxStatus status) {}
}
