package io.cdioutbox.internal.telemetry;

import io.cdioutbox.Statistics;
import io.cdioutbox.internal.health.HealthReporter;
import io.opentelemetry.api.common.Attributes;
import io.opentelemetry.api.metrics.BatchCallback;
import io.opentelemetry.api.metrics.Meter;
import io.opentelemetry.api.metrics.ObservableDoubleMeasurement;
import io.opentelemetry.api.metrics.ObservableLongMeasurement;
import java.util.List;

/** The gauges of each queue. Without statistics they report nothing, since a zero would look like good news. */
final class Gauges {
    private final ObservableLongMeasurement backlog;
    private final ObservableDoubleMeasurement age;
    private final ObservableLongMeasurement blockedLanes;
    private final ObservableLongMeasurement orphans;
    private final ObservableLongMeasurement deadLetters;
    private final ObservableLongMeasurement held;
    private final BatchCallback callback;

    Gauges(Meter meter, List<HealthReporter> reporters) {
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
                () -> reporters.stream()
                        .flatMap(reporter -> reporter.recentStatistics().stream())
                        .forEach(all -> all.queues().forEach(this::observe)),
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

    private void observe(Statistics.Queue queue) {
        Attributes attributes = AttributeKeys.ofQueue(queue.name());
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
