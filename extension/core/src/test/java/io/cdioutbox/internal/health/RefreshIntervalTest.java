package io.cdioutbox.internal.health;

import static org.assertj.core.api.Assertions.assertThat;

import io.cdioutbox.Statistics;
import io.cdioutbox.StoreId;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class RefreshIntervalTest {

    @Test
    void anAnswerIsKeptForItsRest() {
        var asked = new AtomicInteger();
        var query = new CachedQuery<>(Runnable::run, asked::incrementAndGet, answer -> Duration.ofHours(1));
        for (int i = 0; i < 100; i++) {
            query.refresh(Duration.ZERO);
            assertThat(query.read(System.nanoTime()).value()).contains(1);
        }
    }

    @Test
    void aQuestionThatHangsIsNotAskedAgain() {
        var tasks = new ArrayList<Runnable>();
        var query = new CachedQuery<>(tasks::add, () -> "late", answer -> Duration.ZERO);
        for (int i = 0; i < 100; i++) {
            query.refresh(Duration.ZERO);
            assertThat(query.read(System.nanoTime()).value()).isEmpty();
        }
        assertThat(tasks).hasSize(1);

        tasks.get(0).run();
        assertThat(query.read(System.nanoTime()).value()).contains("late");
    }

    @Test
    void countingRestsLongerWithMoreRowsAndMoreNodes() {
        assertThat(HealthReporter.refreshInterval(stored(0, 0, 1))).hasSeconds(1);
        assertThat(HealthReporter.refreshInterval(stored(1_000_000, 0, 1))).hasSeconds(101);
        assertThat(HealthReporter.refreshInterval(stored(500_000, 500_000, 3))).hasSeconds(301);
        assertThat(HealthReporter.refreshInterval(stored(100_000_000, 0, 50))).hasMinutes(10);
    }

    private static Statistics stored(long waiting, long dead, int nodes) {
        return new Statistics(
                List.of(new Statistics.Queue("q", waiting, 0, 0, 0, 0, dead, Duration.ZERO, false, null, 0)),
                Collections.nCopies(nodes, new Statistics.Node("n", true, Map.of())),
                StoreId.DEFAULT);
    }
}
