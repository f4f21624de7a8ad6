package io.cdioutbox.dashboard;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.InstanceOfAssertFactories.LIST;

import io.cdioutbox.Health;
import io.cdioutbox.Statistics;
import io.cdioutbox.StoreId;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;

class OverviewTest {
    private Instant now = Instant.EPOCH;
    private long costMillis;
    private boolean down;
    private int readings;
    private final Overview overview = new Overview(this::read, () -> new Health(List.of()), () -> now);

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
        return new Statistics(List.of(), List.of(), StoreId.DEFAULT);
    }
}
