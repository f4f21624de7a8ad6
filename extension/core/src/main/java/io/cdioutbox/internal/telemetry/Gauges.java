package io.cdioutbox.internal.telemetry;

import io.cdioutbox.Statistics;
import io.cdioutbox.StoreId;
import io.opentelemetry.api.common.Attributes;
import io.opentelemetry.api.metrics.BatchCallback;
import io.opentelemetry.api.metrics.Meter;
import io.opentelemetry.api.metrics.ObservableDoubleMeasurement;
import io.opentelemetry.api.metrics.ObservableLongMeasurement;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;

/** The gauges of each queue. Without statistics they report nothing, since a zero would look like good news. */
final class Gauges {
    private final ObservableLongMeasurement backlog;
    private final ObservableDoubleMeasurement age;
    private final ObservableLongMeasurement blockedLanes;
    private final ObservableLongMeasurement orphans;
    private final ObservableLongMeasurement deadLetters;
    private final ObservableLongMeasurement held;
    private final BatchCallback callback;

    Gauges(Meter meter, Supplier<List<Statistics>> statistics, Function<StoreId, StoreAttributes> attributes) {
        backlog = count(meter, "outbox.backlog.size", "{event}", "Events that have yet to be delivered");
        blockedLanes = count(meter, "outbox.lanes.blocked", "{lane}", "Lanes whose head has failed");
        orphans = count(meter, "outbox.orphans", "{event}", "Events whose handler no live node has");
        deadLetters = count(meter, "outbox.dead_letters", "{event}", "Dead letters that are stored");
        held = count(meter, "outbox.queue.held", "{queue}", "1 while a RetryLater holds the queue, and else 0");
        age = meter.gaugeBuilder("outbox.backlog.age")
                .setUnit("s")
                .setDescription("The age of the oldest waiting event that is not delayed")
                .buildObserver();
        callback = meter.batchCallback(
                () -> statistics.get().forEach(all -> observe(all, attributes.apply(all.store()))),
                backlog,
                age,
                blockedLanes,
                orphans,
                deadLetters,
                held);
    }

    /** The SDK may be the server's, and would then keep the undeployed application in memory. */
    void close() {
        callback.close();
    }

    /** A tenant's empty queues are left out. They would be most of the series, and an SDK allows 2,000 for a gauge. */
    private void observe(Statistics statistics, StoreAttributes store) {
        for (Statistics.Queue queue : statistics.queues()) {
            if (!statistics.store().tenant() || queue.waiting() > 0 || queue.dead() > 0 || queue.heldUntil() != null) {
                observe(queue, store.ofQueue(queue.name()));
            }
        }
    }

    private void observe(Statistics.Queue queue, Attributes attributes) {
        backlog.record(queue.waiting(), attributes);
        age.record(queue.oldest().toMillis() / 1e3, attributes);
        blockedLanes.record(queue.blockedLanes(), attributes);
        orphans.record(queue.orphaned(), attributes);
        deadLetters.record(queue.dead(), attributes);
        held.record(queue.heldUntil() == null ? 0 : 1, attributes);
    }

    private static ObservableLongMeasurement count(Meter meter, String name, String unit, String description) {
        return meter.gaugeBuilder(name)
                .setUnit(unit)
                .setDescription(description)
                .ofLongs()
                .buildObserver();
    }
}
