package io.cdioutbox.benchmarks.trial;

import java.sql.Connection;
import java.sql.Statement;
import java.util.Arrays;
import java.util.concurrent.FutureTask;

/** A long, even load on PostgreSQL, which shows whether latency and the table's size grow with time. */
public final class Steady {
    private static final double SHARE_OF_FULL_RATE = 0.7;
    private static final int SAMPLES = 600;

    // The periods, in samples. Of ten minutes, the snapshot takes five, and the one after it is left for recovery.
    private static final int EARLY_END = 120;
    private static final int MIDDLE_END = 420;
    private static final int LATE_START = 480;

    private final Trial trial;
    private final int events;
    private final Tally tally;
    private final Schedule schedule;
    private final long[] sizes = new long[SAMPLES];

    private record Period(double p50, double p99, double megabytes) {}

    private Steady(Trial trial, double rate) throws Exception {
        this.trial = trial;
        events = (int) Math.max(SAMPLES, rate * trial.size().time().toMillis() / 1000);
        tally = trial.expect(events);
        schedule = new Schedule(events, rate);
    }

    /** With {@code snapshot}, another transaction holds one for the middle period. */
    public static void measure(Trial trial, Contender system, String table, boolean snapshot) throws Exception {
        Measures.liveRate(trial, system, 1);
        double rate = SHARE_OF_FULL_RATE * Measures.liveRate(trial, system, 1).value();
        // The table would otherwise begin at the size that the full rate gave it.
        trial.execute("VACUUM FULL " + table);
        trial.report(new Figure("-rate", Figure.RATE, rate, null));
        var steady = new Steady(trial, rate);
        var producers = new FutureTask<>(() -> {
            steady.schedule.produce(trial, system);
            return true;
        });
        new Thread(producers).start();
        steady.watch(table, snapshot);
        producers.get();
        Measures.finish(trial, system, steady.tally);
        steady.report();
    }

    private void watch(String table, boolean snapshot) throws Exception {
        try (Connection elsewhere = trial.database().connect();
                Statement statement = elsewhere.createStatement()) {
            for (int sample = 0; sample < SAMPLES; sample++) {
                schedule.awaitDue(firstEventOf(sample));
                if (snapshot && sample == EARLY_END) {
                    statement.execute("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT txid_current()");
                } else if (snapshot && sample == MIDDLE_END) {
                    statement.execute("ROLLBACK");
                }
                sizes[sample] = trial.query(Long.class, "SELECT pg_total_relation_size('" + table + "')");
            }
        }
    }

    private void report() {
        Period early = report("-early", 0, EARLY_END);
        report("-middle", EARLY_END, MIDDLE_END);
        Period late = report("-late", LATE_START, SAMPLES);
        trial.report(new Figure("-p50-growth", "times", late.p50() / early.p50(), null));
        trial.report(new Figure("-p99-growth", "times", late.p99() / early.p99(), null));
        trial.report(new Figure("-size-growth", "times", late.megabytes() / early.megabytes(), null));
    }

    /** A period's size is its greatest, since the table grows between one vacuum and the next. */
    private Period report(String name, int first, int end) {
        Schedule.Latencies latencies = schedule.latencies(tally, firstEventOf(first), firstEventOf(end));
        double megabytes = Arrays.stream(sizes, first, end).max().orElseThrow() / 1e6;
        trial.report(Figure.time(name + "-p50", latencies.p50()));
        trial.report(Figure.time(name + "-p99", latencies.p99()));
        trial.report(new Figure(name + "-size", "MB", megabytes, null));
        return new Period((double) latencies.p50(), (double) latencies.p99(), megabytes);
    }

    private int firstEventOf(int sample) {
        return (int) ((long) events * sample / SAMPLES);
    }
}
