package io.cdioutbox.dashboard;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.InstanceOfAssertFactories.LIST;

import io.cdioutbox.Health;
import io.cdioutbox.OutboxStatus;
import io.cdioutbox.Statistics;
import io.cdioutbox.StoreId;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;

class OverviewTest {
    private Instant now = Instant.EPOCH;
    private long costMillis;
    private boolean down;
    private int readings;
    private long delivered;
    private long failed;
    private final Overview overview = new Overview(this::read, this::status, () -> new Health(List.of()), () -> now);

    @Test
    void tenTabsCostOneReadingInTwoSeconds() {
        poll(100, 200);

        assertThat(readings).isEqualTo(10);
    }

    @Test
    void aCostlyReadingIsTakenLessOften() {
        costMillis = 1000;

        poll(450, 200);

        assertThat(readings).isEqualTo(10);
    }

    @Test
    void aChangeShowsAtOnce() {
        overview.get();
        overview.changed();
        overview.get();

        assertThat(readings).isEqualTo(2);
    }

    @Test
    void aFailureIsSharedAndThenForgotten() {
        down = true;
        assertThatIllegalStateException().isThrownBy(overview::get);
        assertThatIllegalStateException().isThrownBy(overview::get);
        down = false;
        now = now.plusSeconds(2);

        assertThat(overview.get()).containsEntry("at", now);
        assertThat(readings).isEqualTo(2);
    }

    @Test
    void theChartKeepsTenMinutes() {
        poll(30, 60_000);

        assertThat(overview.get().get("samples")).asInstanceOf(LIST).hasSize(11);
    }

    @Test
    void aQueuesRatesAreThoseOfTheLastMinute() {
        assertThat(overview.get().get("queues")).asString().doesNotContain("PerSecond");
        poll(31, 2000);
        assertThat(overview.get().get("queues")).asString().contains("deliveredPerSecond=0.0");

        delivered = 600;
        failed = 30;
        now = now.plusSeconds(2);
        assertThat(overview.get().get("queues")).asString().contains("deliveredPerSecond=10.0", "failedPerSecond=0.5");

        poll(31, 2000);
        assertThat(overview.get().get("queues")).asString().contains("deliveredPerSecond=0.0");
    }

    private OutboxStatus status() {
        var queue = new OutboxStatus.Queue("mail", false, null, false, Duration.ZERO, delivered, failed);
        return new OutboxStatus(now, List.of(), List.of(queue), true, false);
    }

    private void poll(int times, long everyMillis) {
        for (int i = 0; i < times; i++) {
            overview.get();
            now = now.plusMillis(everyMillis);
        }
    }

    private Statistics read() {
        readings++;
        now = now.plusMillis(costMillis);
        if (down) {
            throw new IllegalStateException("The database is down");
        }
        var mail = new Statistics.Queue("mail", 0, 0, 0, 0, 0, 0, Duration.ZERO, false, null, 0);
        return new Statistics(List.of(mail), List.of(), StoreId.DEFAULT);
    }
}
