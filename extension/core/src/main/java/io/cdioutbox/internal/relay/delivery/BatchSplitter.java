package io.cdioutbox.internal.relay.delivery;

import io.cdioutbox.DeadLetter;
import io.cdioutbox.PermanentFailure;
import io.cdioutbox.internal.failure.Causes;
import io.cdioutbox.internal.handler.HandlerInvoker;
import io.cdioutbox.internal.store.Row;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Function;

/**
 * Finds the events that made a batch fail, and delivers the others. One worker uses it, for one job.
 *
 * @param attempt calls the handler and returns its failure. It gives the rows their outcome, unless a batch failed.
 * @param postpone postpones a row that has failed only as part of a batch
 */
record BatchSplitter(
        Job job,
        Function<List<Row>, Optional<HandlerInvoker.Failed>> attempt,
        BiConsumer<Row, HandlerInvoker.Failed> postpone) {

    /**
     * Tries up to three events alone. If they all fail, the receiver is assumed to be down, and the others back off
     * with no further call. Otherwise the others are split in halves, until each failing event is alone.
     */
    void split(List<Row> batch, HandlerInvoker.Failed failure) {
        var others = new ArrayList<>(batch);
        boolean down = mayBeAnOutage(failure);
        boolean found = false;
        for (Row sample : samples(batch)) {
            if (down && job.isRunnable(sample)) {
                others.remove(sample);
                Optional<HandlerInvoker.Failed> alone = attempt.apply(List.of(sample));
                found |= alone.isPresent();
                // An uncounted failure, such as a lost connection, does not show that the receiver works.
                down = alone.map(BatchSplitter::mayBeAnOutage)
                        .orElseGet(() -> !job.delivered.contains(sample) && !job.isHeld(sample) && !job.isCancelled());
            }
        }
        if (down) {
            heads(job.stillRunnable(others)).forEach(head -> postpone.accept(head, failure));
        } else if (found) {
            deliver(others);
        } else {
            deliverInHalves(others);
        }
    }

    private void deliver(List<Row> part) {
        List<Row> rows = job.stillRunnable(part);
        if (!rows.isEmpty() && attempt.apply(rows).isPresent() && rows.size() > 1) {
            deliverInHalves(rows);
        }
    }

    private void deliverInHalves(List<Row> rows) {
        deliver(rows.subList(0, rows.size() / 2));
        deliver(rows.subList(rows.size() / 2, rows.size()));
    }

    /** The samples are far apart, since events that were fired together often fail together. */
    private static List<Row> samples(List<Row> batch) {
        List<Row> heads = heads(batch);
        return List.of(heads.get(0), heads.get(heads.size() - 1), heads.get(heads.size() / 2));
    }

    private static List<Row> heads(List<Row> rows) {
        var heads = new LinkedHashMap<Long, Row>();
        rows.forEach(row -> heads.putIfAbsent(row.laneKey(), row));
        return List.copyOf(heads.values());
    }

    static boolean mayBeAnOutage(HandlerInvoker.Failed failure) {
        return (failure.reason() == DeadLetter.Reason.HANDLER_FAILED
                        || failure.reason() == DeadLetter.Reason.COMMIT_FAILED)
                && Causes.find(failure, PermanentFailure.class).isEmpty()
                && !Holds.isForOneEvent(failure);
    }
}
