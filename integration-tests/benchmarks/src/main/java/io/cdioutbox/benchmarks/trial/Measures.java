package io.cdioutbox.benchmarks.trial;

import java.time.Duration;
import java.util.List;

/**
 * The ways of timing a system. Each fails unless every event arrives and is recorded as done: in order, and written
 * once, where that is promised.
 */
public final class Measures {
    private static final int LATENCY_RATE = 400;
    private static final Duration PATIENCE = Duration.ofSeconds(20);

    private Measures() {}

    /** Empties a backlog. */
    public static void drain(Trial trial, Contender system) throws Exception {
        system.pause();
        system.fill(trial, trial.size().events());
        drainFilled(trial, system);
    }

    /** Empties the backlog of a system that is paused and filled. */
    public static void drainFilled(Trial trial, Contender system) throws Exception {
        int events = trial.size().events();
        trial.analyze();
        Tally tally = trial.expect(events);
        var stopwatch = new Stopwatch();
        system.resume();
        trial.report(stopwatch.rate(events, awaitDone(system, tally, stopwatch)));
        checkWrites(trial, tally);
    }

    /** Producers commit a business row and its events, until all are delivered. */
    public static void live(Trial trial, Contender system) throws Exception {
        live(trial, system, 1);
    }

    public static void live(Trial trial, Contender system, int handlersPerEvent) throws Exception {
        trial.report(liveRate(trial, system, handlersPerEvent));
    }

    static Figure liveRate(Trial trial, Contender system, int handlersPerEvent) throws Exception {
        Tally tally = trial.expect(trial.size().events() * handlersPerEvent);
        var stopwatch = new Stopwatch();
        produce(trial, system);
        Figure rate = stopwatch.rate(trial.size().events(), awaitDone(system, tally, stopwatch));
        checkWrites(trial, tally);
        return rate;
    }

    /** Times the producers alone. The events are delivered afterwards, to check them. */
    public static void fire(Trial trial, Contender system) throws Exception {
        Tally tally = trial.expect(trial.size().events());
        system.pause();
        var stopwatch = new Stopwatch();
        produce(trial, system);
        trial.report(stopwatch.rate(trial.size().events()));
        system.resume();
        finish(trial, system, tally);
    }

    /** Times each event of a light load, from the moment at which its transaction was due to begin. */
    public static void latency(Trial trial, Contender system) throws Exception {
        int measured = (int) Math.max(10, LATENCY_RATE * trial.size().time().toMillis() / 1000);
        // The first events prepare each connection's statements.
        int unmeasured = measured / 10;
        Tally tally = trial.expect(unmeasured + measured);
        var schedule = new Schedule(unmeasured + measured, LATENCY_RATE);
        schedule.produce(trial, system);
        finish(trial, system, tally);
        Schedule.Latencies latencies = schedule.latencies(tally, unmeasured, unmeasured + measured);
        trial.report(Figure.time("-p50", latencies.p50()));
        trial.report(Figure.time("-p99", latencies.p99()));
    }

    /** Times the producers' transactions, whose events are not meant to be delivered. */
    public static void commit(Trial trial, Contender system) throws Exception {
        var stopwatch = new Stopwatch();
        produce(trial, system);
        trial.report(stopwatch.rate(trial.size().events()));
    }

    private static void produce(Trial trial, Contender system) throws Exception {
        Producers.run(Producers.COUNT, trial.size().events(), trial.load().perTransaction(), (first, count) -> {
            List<Order> orders = trial.orders(first, count);
            system.commit(connection -> Shop.place(connection, orders.get(0)), orders);
        });
    }

    static void finish(Trial trial, Contender system, Tally tally) throws Exception {
        awaitDone(system, tally, new Stopwatch());
        checkWrites(trial, tally);
    }

    /** Gives the time at which the query began that found all done, since that query can be slow among deleted rows. */
    private static long awaitDone(Contender system, Tally tally, Stopwatch stopwatch) throws Exception {
        tally.await();
        long asked = stopwatch.nanos();
        long deadline = asked + PATIENCE.toNanos();
        while (!system.isDone()) {
            if (asked > deadline) {
                throw new IllegalStateException(
                        "unacknowledged: all events were handled, but some are not recorded as done");
            }
            Thread.sleep(1);
            asked = stopwatch.nanos();
        }
        return asked;
    }

    private static void checkWrites(Trial trial, Tally tally) throws Exception {
        if (trial.load().writes()) {
            String written = "SELECT count(DISTINCT number) FROM shipments";
            Trial.await("each handler's write to commit", () -> trial.query(Long.class, written) == tally.distinct());
            trial.checkForRepeats();
        }
    }
}
