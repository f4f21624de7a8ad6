package io.cdioutbox.internal.relay.delivery;

import io.cdioutbox.internal.relay.read.Lane;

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

/** Finds the events that made a batch fail, and delivers the others. The job's worker uses it, once. */
final class BatchSplitter {
    private final Job job;
    private final Function<List<Row>, Optional<HandlerInvoker.Failed>> attempt;
    private final BiConsumer<Row, HandlerInvoker.Failed> postpone;

    /**
     * @param attempt calls the handler and returns its failure. It settles the rows, unless there are several and it failed.
     * @param postpone settles a row that failed only together with others
     */
    BatchSplitter(
            Job job,
            Function<List<Row>, Optional<HandlerInvoker.Failed>> attempt,
            BiConsumer<Row, HandlerInvoker.Failed> postpone) {
        this.job = job;
        this.attempt = attempt;
        this.postpone = postpone;
    }

    /**
     * Tries up to three events alone. If they all fail, the receiver is taken to be down, and the rest back off with no
     * further call. Otherwise the rest is split in halves, until each failing event stands alone.
     */
    void split(List<Row> batch, HandlerInvoker.Failed failure) {
        var rest = new ArrayList<>(batch);
        boolean down = mayBeAnOutage(failure);
        boolean found = false;
        for (Row sample : samples(batch)) {
            if (down && !job.stillRunnable(List.of(sample)).isEmpty()) {
                rest.remove(sample);
                Optional<HandlerInvoker.Failed> alone = attempt.apply(List.of(sample));
                found |= alone.isPresent();
                // A call that was excused, for a lost connection say, is no sign that the receiver works.
                down = alone.map(BatchSplitter::mayBeAnOutage)
                        .orElseGet(() -> !job.delivered.contains(sample) && !job.isWithdrawn());
            }
        }
        if (down) {
            heads(job.stillRunnable(rest)).forEach(head -> postpone.accept(head, failure));
        } else if (found) {
            deliver(rest);
        } else {
            deliverInHalves(rest);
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

    /** They are far apart, since events that were fired together often fail together. */
    private static List<Row> samples(List<Row> batch) {
        List<Row> heads = heads(batch);
        return List.of(heads.get(0), heads.get(heads.size() - 1), heads.get(heads.size() / 2));
    }

    private static List<Row> heads(List<Row> rows) {
        var heads = new LinkedHashMap<Long, Row>();
        rows.forEach(row -> heads.putIfAbsent(Lane.keyOf(row), row));
        return List.copyOf(heads.values());
    }

    private static boolean mayBeAnOutage(HandlerInvoker.Failed failure) {
        return (failure.reason() == DeadLetter.Reason.HANDLER_FAILED
                        || failure.reason() == DeadLetter.Reason.COMMIT_FAILED)
                && Causes.find(failure, PermanentFailure.class).isEmpty();
    }
}
