package io.cdioutbox.dashboard;

import io.cdioutbox.Health;
import io.cdioutbox.OutboxStatus;
import io.cdioutbox.Statistics;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Map;
import java.util.function.Supplier;

/**
 * The figures that every open page polls. All pages share one cached result, even a failed one, and it is refreshed
 * only when a page asks. It is kept for two seconds, or for ten times as long as its query took, so the dashboard never
 * keeps the database busy for more than a tenth of the time. This object's lock guards every field that is not
 * volatile.
 */
final class Overview {
    private static final Duration MIN_LIFE = Duration.ofSeconds(2);
    private static final int LIFE_PER_COST = 10;
    private static final Duration CHARTED = Duration.ofMinutes(10);

    private final Supplier<Statistics> source;
    private final Supplier<OutboxStatus> status;
    private final Supplier<Health> health;
    private final InstantSource clock;
    private final Deque<Sample> samples = new ArrayDeque<>();
    private final Rates rates = new Rates();
    private Supplier<Map<String, Object>> reading = Map::of;
    private Instant takenAt = Instant.MIN;
    private Instant expiresAt = Instant.MIN;
    private volatile boolean outdated;

    Overview(Supplier<Statistics> source, Supplier<OutboxStatus> status, Supplier<Health> health, InstantSource clock) {
        this.source = source;
        this.status = status;
        this.health = health;
        this.clock = clock;
    }

    synchronized Map<String, Object> get() {
        Instant now = clock.instant();
        if (outdated || !now.isBefore(expiresAt) || now.isBefore(takenAt)) {
            outdated = false;
            takenAt = now;
            try {
                Map<String, Object> figures = read();
                reading = () -> figures;
                Duration fairRest = Duration.between(now, clock.instant()).multipliedBy(LIFE_PER_COST);
                expiresAt = now.plus(fairRest.compareTo(MIN_LIFE) > 0 ? fairRest : MIN_LIFE);
            } catch (RuntimeException e) {
                reading = () -> {
                    throw e;
                };
                expiresAt = clock.instant().plus(MIN_LIFE);
            }
        }
        return reading.get();
    }

    /** An operator should see at once what they did. */
    void changed() {
        outdated = true;
    }

    private Map<String, Object> read() {
        OutboxStatus current = status.get();
        rates.add(takenAt, current);
        Statistics statistics = source.get();
        long retrying = statistics.queues().stream()
                .mapToLong(Statistics.Queue::retrying)
                .sum();
        samples.removeIf(sample ->
                sample.at().isBefore(takenAt.minus(CHARTED)) || !sample.at().isBefore(takenAt));
        samples.add(new Sample(takenAt, statistics.waiting(), retrying, statistics.dead()));
        return Map.of(
                "at", takenAt,
                "queues",
                        statistics.queues().stream()
                                .map(queue ->
                                        JsonViews.queue(queue, current.queue(queue.name()), rates.of(queue.name())))
                                .toList(),
                "keepsHistory", current.keepsHistory(),
                "nodes", statistics.nodes().stream().map(JsonViews::node).toList(),
                "health",
                        health.get().findings().stream().map(JsonViews::finding).toList(),
                "samples", samples.stream().map(Sample::view).toList());
    }

    private record Sample(Instant at, long waiting, long retrying, long dead) {

        Map<String, Object> view() {
            return Map.of("at", at, "waiting", waiting, "retrying", retrying, "dead", dead);
        }
    }
}
