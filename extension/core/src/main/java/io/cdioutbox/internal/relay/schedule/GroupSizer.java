package io.cdioutbox.internal.relay.schedule;

import static java.lang.System.Logger.Level.INFO;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.cdioutbox.internal.handler.Handler;
import io.cdioutbox.internal.relay.delivery.Group;
import io.cdioutbox.internal.relay.delivery.Job;
import io.cdioutbox.internal.relay.delivery.Outage;
import io.cdioutbox.internal.store.Row;
import io.cdioutbox.internal.store.name.NameMark;
import java.util.List;

/**
 * Decides how many events of one handler share the next transaction. Guarded by the scheduler's lock.
 *
 * <p>Groups can cost more than they save: by failing, by deadlocks, or by holding a lock for which all others wait. So
 * it compares their time with that of events that run alone, and measures those again now and then. When sharing has
 * lost time, it pauses for many times as long.
 */
final class GroupSizer {
    private static final System.Logger LOG = System.getLogger(GroupSizer.class.getName());

    private static final long PLANNED_TIME = Group.TIME_LIMIT.toNanos() * 3 / 4;
    /** Calls that take less than this together are not worth spreading over several workers. */
    private static final long NEGLIGIBLE_TIME = MILLISECONDS.toNanos(10);

    /** The most that past savings can make up for. It also absorbs the noise of the measurement. */
    private static final long MOST_CREDIT = MILLISECONDS.toNanos(400);

    private static final int PAUSE_FACTOR = 30;
    private static final long SHORTEST_PAUSE = MILLISECONDS.toNanos(250);
    private static final long PAUSE_WORTH_A_LINE = SECONDS.toNanos(2);
    private static final long LONGEST_PAUSE = SECONDS.toNanos(60);
    private static final long FIRST_MEASUREMENT_AFTER = MILLISECONDS.toNanos(500);
    private static final long BETWEEN_MEASUREMENTS = SECONDS.toNanos(10);
    private static final int SAMPLES = 16;

    private final Handler handler;

    private int size;
    /** Moving averages, in nanoseconds, or 0 if unknown. */
    private long timePerCall;

    private long timeAlone;
    private long credit = MOST_CREDIT / 4;
    private int groupsRunning;
    private long lastGroupEndedAt;
    private long pausedUntil;
    private long sharedSinceMeasurement;
    private int samplesWanted;
    private boolean pauseIsUnreported;
    private long nextLineAt;

    GroupSizer(Handler handler, long now) {
        this.handler = handler;
        size = handler.eventsPerTransaction();
        pausedUntil = now;
        nextLineAt = now;
        lastGroupEndedAt = now;
    }

    /** An event that has failed is likely to fail again. A named one may have to yield to a cancel at any moment. */
    static boolean mayShare(Row row) {
        return row.attempts() == 0 && !NameMark.isOn(row.envelope());
    }

    /** {@code fairShare} is what each free worker would get of the waiting rows. */
    int limit(int fairShare, long now) {
        if (samplesWanted > 0 || now - pausedUntil < 0) {
            return 1;
        }
        if (timePerCall == 0) {
            return Math.min(size, fairShare);
        }
        long wanted = Math.min(PLANNED_TIME / timePerCall, Math.max(fairShare, NEGLIGIBLE_TIME / timePerCall));
        return (int) Math.max(1, Math.min(size, wanted));
    }

    void groupBegins() {
        groupsRunning++;
    }

    void jobEnded(Job job, long now) {
        long took = Math.max(1, now - job.startedAt);
        if (job.group != null) {
            groupEnded(job, job.group, took, now);
        } else if (!job.delivered.isEmpty()) {
            timePerCall = average(timePerCall, job.timeInHandler());
            // Beside a group it may have waited for that group's locks.
            if (samplesWanted > 0 && groupsRunning == 0 && job.startedAt - lastGroupEndedAt >= 0) {
                timeAlone += (took - timeAlone) / (SAMPLES - --samplesWanted);
            }
        }
    }

    private void groupEnded(Job job, Group group, long took, long now) {
        int sideBySide = groupsRunning--;
        lastGroupEndedAt = now;
        if (group.called.isEmpty()) {
            return;
        }
        if (!group.failed) {
            timePerCall = average(timePerCall, job.timeInHandler() / group.called.size());
        }
        resize(!group.failed && group.called.size() == job.rows.size(), now);
        if (group.failed || timeAlone > 0) {
            account(job.delivered.size() * timeAlone - took, sideBySide, now);
        }
        sharedSinceMeasurement += took / sideBySide;
        if (sharedSinceMeasurement > (timeAlone == 0 ? FIRST_MEASUREMENT_AFTER : BETWEEN_MEASUREMENTS)) {
            measureAgain();
        }
    }

    private void resize(boolean complete, long now) {
        if (complete) {
            size = Math.min(size + 1, handler.eventsPerTransaction());
        } else if (size > 2) {
            size = Math.max(2, size / 2);
        } else {
            pause(SHORTEST_PAUSE, now);
        }
    }

    private void account(long saved, int sideBySide, long now) {
        credit = Math.min(credit + saved, MOST_CREDIT);
        if (credit < 0) {
            pause(Math.max(0, pausedUntil - now) + PAUSE_FACTOR * -credit / sideBySide, now);
            measureAgain();
            credit = 0;
            pauseIsUnreported |= pausedUntil - now > PAUSE_WORTH_A_LINE && now - nextLineAt >= 0;
        }
    }

    /** A logger may block, so the line is written outside the lock. */
    void addLogging(List<Task> tasks, Outage outage, long now) {
        if (pauseIsUnreported) {
            pauseIsUnreported = false;
            nextLineAt = now + LONGEST_PAUSE;
            String line = "%s gets a transaction for each event for %d s or more, since shared ones have cost time."
                    .formatted(handler.name(), NANOSECONDS.toSeconds(pausedUntil - now));
            tasks.add(new Task(outage, null, () -> LOG.log(INFO, line), failure -> {}));
        }
    }

    private void pause(long duration, long now) {
        pausedUntil = now + Math.min(Math.max(duration, pausedUntil - now), LONGEST_PAUSE);
    }

    private void measureAgain() {
        samplesWanted = SAMPLES;
        sharedSinceMeasurement = 0;
    }

    private static long average(long average, long sample) {
        return Math.max(1, average == 0 ? sample : average + (sample - average) / 4);
    }
}
