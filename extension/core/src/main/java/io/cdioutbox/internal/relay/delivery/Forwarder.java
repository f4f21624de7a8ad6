package io.cdioutbox.internal.relay.delivery;

import static java.lang.System.Logger.Level.DEBUG;
import static java.util.Objects.requireNonNull;

import io.cdioutbox.DeadLetter;
import io.cdioutbox.StoreId;
import io.cdioutbox.internal.failure.Causes;
import io.cdioutbox.internal.handler.Handler;
import io.cdioutbox.internal.handler.HandlerInvoker;
import io.cdioutbox.internal.handler.Pacing;
import io.cdioutbox.internal.handler.RetryPolicy;
import io.cdioutbox.internal.store.Arrivals;
import io.cdioutbox.internal.store.Envelope;
import io.cdioutbox.internal.store.GivenKey;
import io.cdioutbox.internal.store.Headers;
import io.cdioutbox.internal.store.Hint;
import io.cdioutbox.internal.store.Lanes;
import io.cdioutbox.internal.store.NewRow;
import io.cdioutbox.internal.store.Row;
import io.cdioutbox.internal.store.StoreException;
import io.cdioutbox.internal.store.Time;
import io.cdioutbox.internal.store.Transactions;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Takes a handler's place in the stores that it does not run in, and carries its events to the one that it does. To the
 * relay it is a batch handler with no transaction, so a lane's rows cross in order and at least once. {@link Arrivals}
 * drops the repeats.
 */
public final class Forwarder implements HandlerInvoker {
    private static final System.Logger LOG = System.getLogger(Forwarder.class.getName());
    private static final int BATCH_SIZE = 100;
    private static final long FRESH_FOR = Duration.ofSeconds(1).toNanos();
    /**
     * The header that counts an event's crossings, and so is part of the stored format. If two versions of an application
     * disagree on a handler's store, an event may reach one store twice, and must not pass for a repeat.
     */
    private static final String CROSSINGS = "outbox-crossings";

    /**
     * The store in which the handler runs.
     *
     * @param arrivals is not called before the first event crosses, since the target may be created after the source
     * @param committed tells the relay where rows have arrived
     */
    public record Target(StoreId id, Supplier<Arrivals> arrivals, Consumer<Set<Hint>> committed) {}

    private final Handler handler;
    private final Target target;
    private final Time time;
    /** How long the last crossing took up to its commit. */
    private volatile long lastDuration;

    private Forwarder(Handler handler, Target target, Time time) {
        this.handler = handler;
        this.time = time;
        this.target = target;
    }

    /** The store to which a handler's events cross, or null if it runs where they are. */
    public static @Nullable StoreId targetOf(Handler handler) {
        return handler.invoker() instanceof Forwarder forwarder ? forwarder.target.id() : null;
    }

    /** An event that cannot cross is no fault of its handler, so it never becomes a dead letter. */
    public static Handler inPlaceOf(Handler handler, Target target, Time time) {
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
                1,
                new RetryPolicy(RetryPolicy.ENDLESS, RetryPolicy.ENDLESS, retry.initialDelay(), retry.maxDelay()),
                Transactions.TIMEOUT.multipliedBy(2),
                Pacing.NONE,
                new Forwarder(handler, target, time));
    }

    @Override
    public void invoke(List<Row> rows, Consumer<Runnable> caller) {
        caller.accept(() -> forward(rows));
    }

    private void forward(List<Row> rows) {
        List<Arrivals.Arrival> sent = rows.stream().map(this::arrivalOf).toList();
        long begun = time.nanos();
        long usual = Math.max(FRESH_FOR, 2 * lastDuration);
        try {
            target.committed().accept(target.arrivals().get().receive(sent, () -> requireFresh(begun, usual)));
        } catch (Transactions.CommitFailed e) {
            throw new TargetUnavailable(target.id(), e);
        } catch (StoreException e) {
            // A row that the target refuses must not hold up the other lanes.
            throw e.kind() == StoreException.Kind.REFUSED
                    ? new Failed(e, DeadLetter.Reason.COMMIT_FAILED, false)
                    : new TargetUnavailable(target.id(), e);
        }
    }

    /**
     * While the target hangs or this node is frozen, an operator may set a row aside. So a crossing that took unusually
     * long is rolled back, and its rows are read again. A target that is always slow is not held to that.
     */
    private void requireFresh(long begun, long usual) {
        long duration = time.nanos() - begun;
        lastDuration = duration;
        if (duration > usual) {
            throw new TargetUnavailable(
                    target.id(),
                    new TimeoutException("It took " + Duration.ofNanos(duration).toMillis() + " ms to answer"));
        }
    }

    @Override
    public void acknowledged(List<Row> rows) {
        try {
            target.arrivals()
                    .get()
                    .release(rows.stream().map(Forwarder::receiptOf).toList());
        } catch (RuntimeException e) {
            LOG.log(
                    DEBUG,
                    () -> "The " + target.id() + " keeps " + rows.size() + " receipts for good:" + Causes.forLog(e));
        }
    }

    private Arrivals.Arrival arrivalOf(Row row) {
        Envelope sent = row.envelope();
        var count = Map.of(CROSSINGS, Long.toString(crossingsOf(row) + 1));
        var headers = new HashMap<>(Headers.read(sent.trace()));
        headers.putAll(count);
        String trace = Headers.write(headers);
        var envelope = new Envelope(
                sent.deliveryId(),
                handler.queue(),
                sent.handler(),
                laneOf(row),
                sent.type(),
                sent.version(),
                sent.firedAt(),
                sent.occurredAt(),
                sent.context(),
                GivenKey.mark(
                        trace.length() <= Headers.MAX_LENGTH ? trace : Headers.write(count), GivenKey.isOn(sent)));
        return new Arrivals.Arrival(receiptOf(row), new NewRow(envelope, requireNonNull(row.body()), 0));
    }

    /**
     * The lane under the handler's present ordering. A row from before a change of queue or ordering must not keep its
     * place: the target has seen no such row, and so would not have later ones wait for it.
     */
    private long laneOf(Row row) {
        return switch (handler.ordering()) {
            case FIFO -> Lanes.FIFO;
            case NONE -> Lanes.UNORDERED;
            case PER_KEY, AUTO ->
                row.lane() == Lanes.FIFO
                        ? Lanes.ofKey(requireNonNull(row.body()).key())
                        : row.lane();
        };
    }

    private static String receiptOf(Row row) {
        return row.envelope().deliveryId() + '/' + crossingsOf(row);
    }

    private static long crossingsOf(Row row) {
        return Long.parseLong(Headers.read(row.envelope().trace()).getOrDefault(CROSSINGS, "0"));
    }
}
