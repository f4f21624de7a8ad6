package io.cdioutbox.internal.runtime;

import static java.lang.System.Logger.Level.DEBUG;
import static java.util.Objects.requireNonNull;

import io.cdioutbox.DeadLetter;
import io.cdioutbox.StoreId;
import io.cdioutbox.internal.failure.Causes;
import io.cdioutbox.internal.handler.Handler;
import io.cdioutbox.internal.handler.HandlerInvoker;
import io.cdioutbox.internal.handler.RetryPolicy;
import io.cdioutbox.internal.jdbc.Arrivals;
import io.cdioutbox.internal.store.Envelope;
import io.cdioutbox.internal.store.Headers;
import io.cdioutbox.internal.store.NewRow;
import io.cdioutbox.internal.store.Row;
import io.cdioutbox.internal.store.StoreException;
import io.cdioutbox.internal.store.Transactions;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * Takes a handler's place in the stores that it does not run in, and carries its events to the one that it does. To the
 * relay it is a batch handler with no transaction, so a lane's rows cross in order and at least once. {@link Arrivals}
 * drops the repeats.
 */
final class Forwarder implements HandlerInvoker {
    private static final System.Logger LOG = System.getLogger(Forwarder.class.getName());
    private static final int BATCH_SIZE = 100;
    /**
     * The header that counts an event's crossings, and so is part of the stored format. If two versions of an application
     * disagree on a handler's store, an event may reach one store twice, and must not pass for a repeat.
     */
    private static final String CROSSINGS = "outbox-crossings";

    private final StoreId targetId;
    private final Function<StoreId, StoreRuntime> stores;

    private Forwarder(StoreId targetId, Function<StoreId, StoreRuntime> stores) {
        this.targetId = targetId;
        this.stores = stores;
    }

    /** An event that cannot cross is no fault of its handler, so it never becomes a dead letter. */
    static Handler inPlaceOf(Handler handler, StoreId target, Function<StoreId, StoreRuntime> stores) {
        RetryPolicy retry = handler.retry();
        return new Handler(
                handler.name(),
                handler.names(),
                handler.queue(),
                handler.ordering(),
                false,
                true,
                handler.concurrency(),
                BATCH_SIZE,
                new RetryPolicy(RetryPolicy.ENDLESS, RetryPolicy.ENDLESS, retry.initialDelay(), retry.maxDelay()),
                Transactions.TIMEOUT.multipliedBy(2),
                new Forwarder(target, stores));
    }

    @Override
    public void invoke(List<Row> rows, Consumer<Runnable> caller) {
        caller.accept(() -> forward(rows));
    }

    private void forward(List<Row> rows) {
        StoreRuntime target = stores.apply(targetId);
        try {
            target.committed(target.database()
                    .arrivals()
                    .receive(rows.stream().map(Forwarder::arrivalOf).toList()));
        } catch (Transactions.CommitFailed e) {
            throw new TargetUnavailable(targetId, e);
        } catch (StoreException e) {
            // A row that the target refuses must not hold up the other lanes.
            throw e.kind() == StoreException.Kind.REFUSED
                    ? new Failed(e, DeadLetter.Reason.COMMIT_FAILED, false)
                    : new TargetUnavailable(targetId, e);
        }
    }

    @Override
    public void acknowledged(List<Row> rows) {
        try {
            stores.apply(targetId)
                    .database()
                    .arrivals()
                    .release(rows.stream().map(Forwarder::receiptOf).toList());
        } catch (RuntimeException e) {
            LOG.log(
                    DEBUG,
                    () -> "The " + targetId + " keeps " + rows.size() + " receipts for good:" + Causes.forLog(e));
        }
    }

    private static Arrivals.Arrival arrivalOf(Row row) {
        Envelope sent = row.envelope();
        var count = Map.of(CROSSINGS, Long.toString(crossingsOf(row) + 1));
        var headers = new HashMap<>(Headers.read(sent.trace()));
        headers.putAll(count);
        String trace = Headers.write(headers);
        var envelope = new Envelope(
                sent.deliveryId(),
                sent.queue(),
                sent.handler(),
                sent.homeLane(),
                sent.type(),
                sent.version(),
                sent.firedAt(),
                sent.occurredAt(),
                sent.context(),
                trace.length() <= Headers.MAX_LENGTH ? trace : Headers.write(count));
        return new Arrivals.Arrival(receiptOf(row), new NewRow(envelope, requireNonNull(row.body()), 0));
    }

    private static String receiptOf(Row row) {
        return row.envelope().deliveryId() + '/' + crossingsOf(row);
    }

    private static long crossingsOf(Row row) {
        return Long.parseLong(Headers.read(row.envelope().trace()).getOrDefault(CROSSINGS, "0"));
    }
}
