package io.cdioutbox.benchmarks.trial;

import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.locks.LockSupport;

/**
 * An open loop: each event has a time at which it is due, which begins to run when the schedule is made. A system that
 * stalls is charged for every event that had to wait, and not only for the one that met the stall.
 */
final class Schedule {
    private final long[] due;

    /** In nanoseconds. */
    record Latencies(long p50, long p99) {}

    Schedule(int events, double perSecond) {
        due = new long[events];
        var random = new Random(1);
        Arrays.setAll(due, unused -> (long) (random.nextDouble(0.6, 1.4) * 1e9 / perSecond));
        Arrays.parallelPrefix(due, Long::sum);
        long start = System.nanoTime();
        Arrays.setAll(due, number -> start + due[number]);
    }

    void produce(Trial trial, Contender system) throws Exception {
        Producers.run(Producers.COUNT, due.length, 1, (number, count) -> {
            List<Order> orders = trial.orders(number, count);
            awaitDue(number);
            system.commit(connection -> Shop.place(connection, orders.get(0)), orders);
        });
    }

    void awaitDue(int number) {
        while (due[number] - System.nanoTime() > 0) {
            LockSupport.parkNanos(due[number] - System.nanoTime());
        }
    }

    /** Of the events numbered from {@code first} to just before {@code end}. */
    Latencies latencies(Tally tally, int first, int end) {
        long[] nanos = new long[end - first];
        Arrays.setAll(nanos, i -> tally.arrival(first + i) - due[first + i]);
        Arrays.sort(nanos);
        return new Latencies(nanos[nanos.length / 2], nanos[(int) (nanos.length * 0.99)]);
    }
}
