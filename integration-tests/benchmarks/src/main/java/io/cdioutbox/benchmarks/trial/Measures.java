package io.cdioutbox.benchmarks.trial;

import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.locks.LockSupport;

/** The ways of timing a system. Each fails unless every event arrives, in order where that is promised. */
public final class Measures {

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
        tally.await();
        trial.report(stopwatch.rate(events));
        finish(trial, tally);
    }

    /** Producers commit a business row and its events, until all are delivered. */
    public static void live(Trial trial, Contender system) throws Exception {
        live(trial, system, 1);
    }

    public static void live(Trial trial, Contender system, int handlersPerEvent) throws Exception {
        Tally tally = trial.expect(trial.size().events() * handlersPerEvent);
        var stopwatch = new Stopwatch();
        produce(trial, system);
        tally.await();
        trial.report(stopwatch.rate(trial.size().events()));
        finish(trial, tally);
    }

    /** Times the producers alone. The events are delivered afterwards, to check them. */
    public static void fire(Trial trial, Contender system) throws Exception {
        Tally tally = trial.expect(trial.size().events());
        system.pause();
        var stopwatch = new Stopwatch();
        produce(trial, system);
        trial.report(stopwatch.rate(trial.size().events()));
        system.resume();
        finish(trial, tally);
    }

    /**
     * One producer fires every few milliseconds. The clock starts before the event is fired, which is the last thing
     * before the commit, because some systems put their insert off until then.
     */
    public static void latency(Trial trial, Contender system) throws Exception {
        int events = (int) Math.max(10, trial.size().time().toMillis() / 3);
        int unmeasured = events / 5;
        Tally tally = trial.expect(events);
        long[] fired = new long[events];
        var gaps = new Random(1);
        for (Order order : trial.orders(0, events)) {
            system.commit(
                    connection -> {
                        Shop.place(connection, order);
                        fired[order.number()] = System.nanoTime();
                    },
                    List.of(order));
            LockSupport.parkNanos(gaps.nextLong(1_500_000, 3_500_000));
        }
        finish(trial, tally);
        // The first events prepare each connection's statements.
        long[] nanos = new long[events - unmeasured];
        Arrays.setAll(nanos, i -> tally.arrival(unmeasured + i) - fired[unmeasured + i]);
        Arrays.sort(nanos);
        trial.report(Figure.time("-p50", nanos[nanos.length / 2]));
        trial.report(Figure.time("-p99", nanos[nanos.length * 99 / 100]));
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

    private static void finish(Trial trial, Tally tally) throws Exception {
        tally.await();
        if (trial.load().writes()) {
            String written = "SELECT count(DISTINCT number) FROM shipments";
            Trial.await("each handler's write to commit", () -> trial.query(Long.class, written) == tally.distinct());
        }
    }
}
