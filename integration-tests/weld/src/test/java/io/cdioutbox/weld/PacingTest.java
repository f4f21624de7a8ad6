package io.cdioutbox.weld;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cdioutbox.DispatchResult;
import io.cdioutbox.Durable;
import io.cdioutbox.Filter;
import io.cdioutbox.Health;
import io.cdioutbox.OrderingKey;
import io.cdioutbox.spi.OutboxClock;
import io.cdioutbox.testing.Application;
import io.cdioutbox.testing.OutboxNode;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Inject;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Rates and the brake. The example of docs/pacing.md is here. */
class PacingTest extends OnPostgres {
    private static final String RATE = "outbox.queue." + Shipping.class.getName() + ".rate";
    private static final String BRAKE = "outbox.queue." + Shipping.class.getName() + ".brake";

    record ParcelPacked(@OrderingKey int parcelId) {}

    interface Carrier {
        void book(int parcelId);
    }

    @ApplicationScoped
    static class Shipping {
        @Inject
        Carrier carrier;

        @Durable(rate = "10/s", transactional = false)
        void book(@Observes ParcelPacked event) {
            carrier.book(event.parcelId());
        }
    }

    @ApplicationScoped
    static class Misdeclared {
        @Durable(queue = "a", rate = "10")
        void noUnit(@Observes Note note) {}

        @Durable(queue = "b", rate = "10/s")
        void fast(@Observes Note note) {}

        @Durable(queue = "b", rate = "10/m")
        void slow(@Observes Note note) {}

        @Durable(queue = "c", rate = "60/m")
        void byMinute(@Observes Note note) {}

        @Durable(queue = "c", rate = "1/s")
        void bySecond(@Observes Note note) {}
    }

    private final List<Long> callTimes = new CopyOnWriteArrayList<>();
    private final AtomicReference<Instant> clock = new AtomicReference<>(Instant.now());
    private volatile boolean carrierIsDown;

    private final Carrier carrier = parcelId -> {
        callTimes.add(System.nanoTime());
        if (carrierIsDown) {
            throw new IllegalStateException("The carrier is down");
        }
    };

    @Test
    void twoNodesKeepOneRateWhileOneLeaves() {
        Application application =
                working(Shipping.class).bean(Carrier.class, carrier).setting(RATE, " 200 / S ");
        OutboxNode first = start(application);
        start(application);
        long begun = System.nanoTime();

        fire(200);
        await().until(() -> callTimes.size() >= 50);
        first.close();
        awaitEmpty();

        assertSpacedSince(begun, Duration.ofMillis(5));
    }

    @Test
    void aDispatchWaitsForTurnsThatComeSoon() {
        start(manual(Shipping.class).bean(Carrier.class, carrier).setting(RATE, "1000/s"));
        fire(300);
        long begun = System.nanoTime();

        assertThat(dispatch()).isEqualTo(300);

        assertSpacedSince(begun, Duration.ofMillis(1));
    }

    @Test
    void aDispatchNeitherBreaksASlowRateNorWaitsForIt() {
        Application application =
                manual(Shipping.class).bean(Carrier.class, carrier).setting(RATE, "1/h");
        start(application);
        fire(3);

        assertThat(dispatch()).isOne();
        assertThat(dispatch()).isZero();
        redeploy(application);
        assertThat(dispatch()).isZero();
    }

    @Test
    void aDispatchThatCannotReserveItsTurnsSaysSo() {
        start(manual(Shipping.class).bean(Carrier.class, carrier));
        fire(1);
        database.execute("ALTER TABLE outbox_rate RENAME TO elsewhere");

        assertThatThrownBy(this::dispatch).hasMessageContaining("The dispatch was cut short");

        database.execute("ALTER TABLE elsewhere RENAME TO outbox_rate");
        await().ignoreException(IllegalStateException.class).until(() -> dispatch() == 1);
    }

    @Test
    void aRateFollowsTheApplicationsClockAndCountsRetries() {
        start(manual(Shipping.class)
                .bean(Carrier.class, carrier)
                .bean(OutboxClock.class, clock::get)
                .setting("outbox.retry.initial-delay", "1ms"));
        fire(2);
        carrierIsDown = true;
        assertThat(dispatch()).isZero();
        carrierIsDown = false;

        assertThat(dispatchAfter(Duration.ofMillis(99))).isZero();
        assertThat(dispatchAfter(Duration.ofMillis(1))).isOne();
        assertThat(dispatchAfter(Duration.ZERO)).isZero();
        assertThat(dispatchAfter(Duration.ofDays(1))).isOne();
        assertThat(callTimes).hasSize(3);
    }

    @Test
    void aBadRateAndTwoRatesInOneQueueFailTheDeployment() {
        assertThatThrownBy(() -> start(manual(Misdeclared.class).setting("outbox.queue.c.rate", "0/s")))
                .hasMessageContainingAll(
                        "noUnit(Note): rate = \"10\" is no rate",
                        "such as 10/s",
                        "Queue \"b\": its handlers differ in rate",
                        "outbox.queue.c.rate",
                        "\"0/s\" is no rate")
                .hasMessageNotContaining("Queue \"c\"");
    }

    @Test
    void theBrakeShowsInHealthAndTheLogUntilTheReceiverReturns() {
        try (var log = new CapturedLog()) {
            start(unlimited().setting("outbox.retry.initial-delay", "1h").setting("outbox.retry.max-delay", "1h"));
            carrierIsDown = true;
            fire(1000);

            await().until(() -> progress().detail().contains("The brake slows " + Shipping.class.getName()));
            assertThat(progress().status()).isEqualTo(Health.Status.DEGRADED);
            int calls = callTimes.size();
            await().until(() -> callTimes.size() >= calls + 3);
            assertThat(callTimes).hasSizeLessThan(1000);

            carrierIsDown = false;
            await().until(() -> waiting().stream().allMatch(event -> event.attempts() > 0));

            assertThat(progress().detail()).doesNotContain("brake");
            await().untilAsserted(() -> assertThat(log.messages())
                    .filteredOn(line -> line.contains("The brake"))
                    .satisfiesExactly(line -> assertThat(line).contains("slows the queue"), line -> assertThat(line)
                            .contains("has let go")));
        }
    }

    @Test
    void aSettingTurnsTheBrakeOff() {
        try (var log = new CapturedLog()) {
            start(unlimited().setting(BRAKE, "off"));
            carrierIsDown = true;
            fire(250);

            await().until(() -> waiting().stream().allMatch(event -> event.attempts() > 0));

            assertThat(log.messages()).noneMatch(line -> line.contains("The brake"));
        }
    }

    @Test
    void aDispatchTriesEveryDueEventAlthoughTheBrakeIsEngaged() {
        start(unlimited().setting("outbox.retry.initial-delay", "1h").setting("outbox.retry.max-delay", "1h"));
        carrierIsDown = true;
        fire(800);
        await().until(() -> progress().detail().contains("brake"));

        dispatch();

        assertThat(callTimes).hasSize(800);
        assertThat(outbox.waiting(Filter.all()).list()).allMatch(event -> event.attempts() == 1);
    }

    private Application unlimited() {
        return working(Shipping.class).bean(Carrier.class, carrier).setting(RATE, "none");
    }

    private Health.Finding progress() {
        return outbox.health().finding(Health.Subject.PROGRESS);
    }

    private void fire(int parcels) {
        node.fire(IntStream.range(0, parcels).mapToObj(ParcelPacked::new).toArray());
    }

    private int dispatch() {
        return outbox.dispatch().stream().mapToInt(DispatchResult::delivered).sum();
    }

    private int dispatchAfter(Duration duration) {
        clock.updateAndGet(now -> now.plus(duration));
        return dispatch();
    }

    /** A busy machine may delay a call on its way into the handler, but no call can come earlier than this. */
    private void assertSpacedSince(long begun, Duration interval) {
        List<Long> times = callTimes.stream().sorted().toList();
        for (int i = 0; i < times.size(); i++) {
            assertThat(times.get(i) - begun).isGreaterThanOrEqualTo(i * interval.toNanos());
        }
    }
}
