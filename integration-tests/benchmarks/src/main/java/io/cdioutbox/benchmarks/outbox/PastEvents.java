package io.cdioutbox.benchmarks.outbox;

import io.cdioutbox.Erasure;
import io.cdioutbox.Filter;
import io.cdioutbox.benchmarks.trial.Figure;
import io.cdioutbox.benchmarks.trial.Order;
import io.cdioutbox.benchmarks.trial.Stopwatch;
import io.cdioutbox.benchmarks.trial.Trial;

/** Measurements of {@code erase} and {@code replayTo}. */
public final class PastEvents {
    private static final int ORDERS_OF_A_CUSTOMER = 10;

    private PastEvents() {}

    /** Erases one customer's orders by their text, beside other waiting events. */
    public static void erase(Trial trial, CdiOutbox system, int waiting) throws Exception {
        system.pause();
        system.fill(trial, waiting);
        Conditions.settle(trial);
        Filter customer = Filter.all().payloadContaining("ann@example.org");
        for (int run = 0; run < trial.size().runs(); run++) {
            for (Order order : trial.orders(waiting, ORDERS_OF_A_CUSTOMER)) {
                system.commit(
                        new Order(order.number(), order.customer(), order.id(), order.total(), "ann@example.org"),
                        Checkout.Firing.PLAIN);
            }
            var stopwatch = new Stopwatch();
            Erasure erased = system.outbox().erase(customer);
            trial.report(Figure.time("", stopwatch.nanos()));
            Conditions.check("erased events", ORDERS_OF_A_CUSTOMER, erased.total());
        }
        Conditions.check("waiting events", waiting, system.outbox().statistics().waiting());
    }

    /** Stores a history of a tenth of the large backlog for a handler that is paused. */
    public static void replay(Trial trial, CdiOutbox system) throws Exception {
        int delivered = Math.max(1, trial.size().backlog() / 10);
        system.pause();
        system.fill(trial, delivered);
        StoredRows.moveToHistory(trial);
        for (int run = 0; run < trial.size().runs(); run++) {
            Conditions.settle(trial);
            var stopwatch = new Stopwatch();
            long replayed = system.outbox().history(Filter.all()).replayTo(Handlers.CallingByKey.NAME);
            trial.report(stopwatch.rate(delivered));
            Conditions.check("replayed events", delivered, replayed);
            StoredRows.undoReplay(trial);
        }
    }
}
