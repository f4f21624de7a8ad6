package io.cdioutbox.benchmarks.outbox;

import io.cdioutbox.benchmarks.trial.Figure;
import io.cdioutbox.benchmarks.trial.Measures;
import io.cdioutbox.benchmarks.trial.Order;
import io.cdioutbox.benchmarks.trial.Steady;
import io.cdioutbox.benchmarks.trial.Stopwatch;
import io.cdioutbox.benchmarks.trial.Tally;
import io.cdioutbox.benchmarks.trial.Trial;
import java.sql.Connection;
import java.sql.Statement;
import java.time.Duration;
import java.time.Instant;

/** Measurements of cdi-outbox on tables in an awkward state. Those on a large table fill it once for all runs. */
public final class Conditions {

    private Conditions() {}

    /** Reads the rate in successive periods as a large backlog begins to drain. */
    public static void largeBacklog(Trial trial, CdiOutbox system) throws Exception {
        beginToDrain(trial, system, false);
    }

    /** The same for events that cross to another store. They cross faster than they are handled, so both rates are read. */
    public static void crossingBacklog(Trial trial, CdiOutbox system) throws Exception {
        beginToDrain(trial, system, true);
    }

    private static void beginToDrain(Trial trial, CdiOutbox system, boolean crosses) throws Exception {
        int backlog = fillLarge(trial, system);
        Tally tally = trial.expect(backlog);
        system.resume();
        for (int run = 0; run < trial.size().runs(); run++) {
            var stopwatch = new Stopwatch();
            int before = tally.distinct();
            long crossedBefore = crosses ? StoredRows.crossed(trial) : 0;
            Thread.sleep(trial.size().time().toMillis());
            trial.report(stopwatch.rate(tally.distinct() - before));
            if (crosses) {
                double rate = (StoredRows.crossed(trial) - crossedBefore) * 1e9 / stopwatch.nanos();
                trial.report(new Figure("-crossed", Figure.RATE, rate, null));
            }
        }
        system.close();
        trial.checkForRepeats();
        String countStored = crosses ? StoredRows.COUNT_ACROSS_STORES : "SELECT count(*) FROM " + StoredRows.EVENTS;
        String accountedFor = "SELECT count(DISTINCT number) + (%s) FROM shipments";
        check("events written or still stored", backlog, trial.query(Long.class, accountedFor.formatted(countStored)));
    }

    /** Drains other keys beside a large backlog behind a key whose first event fails. */
    public static void behindFailingKey(Trial trial, CdiOutbox system) throws Exception {
        system.pause();
        system.commit(failing(trial), Checkout.Firing.PLAIN);
        multiply(trial);
        system.resume();
        awaitFailure(trial);
        drainBeside(trial, system);
    }

    /** Drains beside a large number of events that await a retry. */
    public static void besideRetries(Trial trial, CdiOutbox system) throws Exception {
        system.commit(failing(trial), Checkout.Firing.PLAIN);
        awaitFailure(trial);
        multiply(trial);
        drainBeside(trial, system);
    }

    /** Drains beside a large number of delayed events. */
    public static void besideDelayed(Trial trial, CdiOutbox system) throws Exception {
        Instant tomorrow = Instant.now().plus(Duration.ofDays(1));
        system.commit(
                failing(trial),
                (checkout, order) ->
                        checkout.outbox.event(order).notBefore(tomorrow).fire());
        multiply(trial);
        drainBeside(trial, system);
    }

    /** Runs live while one old snapshot pins every row that any of the runs deletes. */
    public static void openTransaction(Trial trial, CdiOutbox system) throws Exception {
        try (Connection elsewhere = trial.database().connect();
                Statement statement = elsewhere.createStatement()) {
            statement.execute("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT txid_current()");
            for (int run = 0; run < trial.size().runs(); run++) {
                Measures.live(trial, system);
            }
        }
    }

    public static void steady(Trial trial, CdiOutbox system) throws Exception {
        Steady.measure(trial, system, StoredRows.EVENTS, false);
    }

    public static void steadyBesideSnapshot(Trial trial, CdiOutbox system) throws Exception {
        Steady.measure(trial, system, StoredRows.EVENTS, true);
    }

    /** Fires events with ids while a large number of earlier ids are kept. */
    public static void keptIds(Trial trial, CdiOutbox system) throws Exception {
        trial.expect(1);
        system.commit(connection -> {}, trial.orders(0, 1));
        Trial.await("the first event", () -> system.outbox().statistics().waiting() == 0);
        StoredRows.multiplyIds(trial, trial.size().backlog());
        settle(trial);
        for (int run = 0; run < trial.size().runs(); run++) {
            Measures.fire(trial, system);
        }
    }

    /** Drains a backlog that an older version stored. */
    public static void upcast(Trial trial, CdiOutbox system) throws Exception {
        system.pause();
        system.fill(trial, Math.min(100, trial.size().events()));
        StoredRows.setVersion(trial, 1);
        StoredRows.multiplyEvents(trial, 0, trial.size().events());
        Measures.drainFilled(trial, system);
    }

    static int fillLarge(Trial trial, CdiOutbox system) throws Exception {
        system.pause();
        system.fill(trial, trial.size().backlog());
        settle(trial);
        return trial.size().backlog();
    }

    private static void multiply(Trial trial) throws Exception {
        StoredRows.multiplyEvents(trial, 0, trial.size().backlog());
        settle(trial);
    }

    /** Writes out a large table, as would have happened in the hours that it took to grow. */
    static void settle(Trial trial) throws Exception {
        trial.analyze();
        trial.execute("CHECKPOINT");
    }

    private static void drainBeside(Trial trial, CdiOutbox system) throws Exception {
        for (int run = 0; run < trial.size().runs(); run++) {
            Measures.drain(trial, system);
        }
    }

    private static Order failing(Trial trial) {
        Order order = trial.orders(0, 1).get(0);
        return new Order(order.number(), Handlers.FAILING, order.id(), order.total(), order.note());
    }

    private static void awaitFailure(Trial trial) throws Exception {
        Trial.await("the failing event's first attempt", () -> StoredRows.hasFailure(trial));
    }

    static void check(String what, long expected, long found) {
        if (found != expected) {
            throw new IllegalStateException("%s: expected %d, found %d".formatted(what, expected, found));
        }
    }
}
