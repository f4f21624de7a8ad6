package io.cdioutbox.internal.relay.schedule;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.cdioutbox.Ordering;
import io.cdioutbox.internal.handler.Handler;
import io.cdioutbox.internal.handler.Pacing;
import io.cdioutbox.internal.handler.RetryPolicy;
import io.cdioutbox.internal.relay.delivery.Group;
import io.cdioutbox.internal.relay.delivery.Job;
import io.cdioutbox.internal.relay.delivery.TimedCalls;
import io.cdioutbox.internal.store.Envelope;
import io.cdioutbox.internal.store.Row;
import java.time.Duration;
import java.util.Collections;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

/** Times are milliseconds on a clock that only the jobs move. */
class GroupSizerTest {
    private static final int BACKLOG = 1000;
    private static final Row ROW =
            new Row(1, 0, 0, 0, null, null, new Envelope("id", "q", "h", 0, "type", 1, 0, null, "", ""), 0, null);
    private static final Handler HANDLER = new Handler(
            "h",
            Set.of("h"),
            "q",
            Ordering.FIFO,
            true,
            false,
            8,
            1,
            32,
            new RetryPolicy(1, 1, Duration.ZERO, Duration.ZERO),
            Duration.ofMinutes(1),
            Pacing.NONE,
            (rows, caller) -> {});

    private final GroupSizer sizer = new GroupSizer(HANDLER, 0);
    private long now;

    @Test
    void slowCallsStaySideBySide() {
        assertThat(sizer.limit(2, now)).isEqualTo(2);

        run(2, 20, 1, false);
        assertThat(sizer.limit(1, now)).isOne();
        assertThat(limit()).isEqualTo(3);

        run(3, 200, 1, false);
        assertThat(limit()).isOne();
    }

    @Test
    void quickCallsShareEvenIfOtherWorkersAreFree() {
        run(32, 1, 1, false);

        assertThat(sizer.limit(1, now)).isEqualTo(10);
        assertThat(limit()).isEqualTo(32);
    }

    @Test
    void groupsShrinkAfterFailuresAndGrowAgain() {
        run(32, 0, 1, true);
        assertThat(limit()).isEqualTo(16);
        run(16, 0, 1, true);
        assertThat(limit()).isEqualTo(8);

        for (int i = 0; i < 30; i++) {
            run(limit(), 0, 1, false);
        }
        assertThat(limit()).isEqualTo(32);
    }

    @Test
    void itPausesWhileGroupsLoseTimeAndThenResumes() {
        long inGroups = 0;
        while (now < MILLISECONDS.toNanos(120_000)) {
            int size = limit();
            long before = now;
            run(size, 1, size > 1 ? 500 : 2, false);
            inGroups += size > 1 ? now - before : 0;
        }
        assertThat(inGroups).isBetween(1L, now / 10);

        int shared = 0;
        while (now < MILLISECONDS.toNanos(240_000)) {
            int size = limit();
            run(size, 1, 2, false);
            shared += size > 1 ? size : 0;
        }
        assertThat(shared).isGreaterThan(60_000);
    }

    private int limit() {
        return sizer.limit(BACKLOG, now);
    }

    private void run(int events, long perCall, long toCommit, boolean fails) {
        var job = new Job("q", HANDLER, Collections.nCopies(events, ROW), false, new AtomicBoolean(), now);
        if (events > 1) {
            job.group = new Group(job.rows);
            job.group.called.addAll(job.rows);
            job.group.failed = fails;
            sizer.groupBegins();
        }
        if (!fails) {
            job.delivered.addAll(job.rows);
        }
        TimedCalls.spend(job, MILLISECONDS.toNanos(events * perCall));
        now += MILLISECONDS.toNanos(events * perCall + toCommit);
        sizer.jobEnded(job, now);
    }
}
