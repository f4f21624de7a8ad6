package io.cdioutbox.benchmarks.outbox;

import io.cdioutbox.benchmarks.trial.Measures;
import io.cdioutbox.benchmarks.trial.Order;
import io.cdioutbox.benchmarks.trial.Trial;
import java.time.Duration;

/** Measurements of {@code replacing} and {@code cancel} on timeouts, beside other timeouts that wait. */
public final class NamedEvents {
    public static final int COUNT = 1000;

    private static final Checkout.Firing AT_ONCE = (checkout, order) ->
            checkout.outbox.event(order).replacing(order.number()).fire();

    private static final Checkout.Firing TIMEOUT = (checkout, order) -> checkout.outbox
            .event(order)
            .delay(Duration.ofDays(1))
            .replacing(order.number())
            .fire();

    private static final Checkout.Firing CANCEL = (checkout, order) -> {
        if (!checkout.outbox.cancel(Order.class, order.number())) {
            throw new IllegalStateException("There was no timeout to cancel");
        }
    };

    private NamedEvents() {}

    /** Each transaction replaces a waiting timeout. */
    public static void replace(Trial trial, CdiOutbox system, int waiting) throws Exception {
        fill(trial, system, waiting);
        for (int run = 0; run < trial.size().runs(); run++) {
            Measures.commit(trial, system.firing(TIMEOUT));
        }
        Conditions.check("waiting events", waiting, system.outbox().statistics().waiting());
    }

    /** Each transaction cancels a waiting timeout. */
    public static void cancel(Trial trial, CdiOutbox system, int waiting) throws Exception {
        fill(trial, system, waiting);
        for (int run = 0; run < trial.size().runs(); run++) {
            Measures.commit(trial, system.firing(CANCEL));
            fireTimeouts(trial, system);
        }
        Conditions.check("waiting events", waiting, system.outbox().statistics().waiting());
    }

    /** Drains a backlog of named events, each of which has been fired, since a copied row would share its name. */
    public static void drain(Trial trial, CdiOutbox system) throws Exception {
        system.pause();
        system.firing(AT_ONCE).fill(trial, trial.size().events());
        Measures.drainFilled(trial, system);
    }

    private static void fill(Trial trial, CdiOutbox system, int waiting) throws Exception {
        fireTimeouts(trial, system);
        StoredRows.multiplyEvents(trial, 0, waiting);
        StoredRows.multiplyNames(trial, waiting);
        Conditions.settle(trial);
    }

    private static void fireTimeouts(Trial trial, CdiOutbox system) throws Exception {
        system.firing(TIMEOUT).fill(trial, trial.size().events());
    }
}
