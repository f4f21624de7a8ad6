package io.cdioutbox.internal.telemetry;

import io.cdioutbox.internal.handler.Handler;
import io.cdioutbox.internal.handler.HandlerInvoker;
import io.cdioutbox.internal.store.Row;
import io.cdioutbox.internal.store.Time;
import io.cdioutbox.internal.store.Transactions;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Traces and times each call of a handler, its transaction included. */
record InstrumentedInvoker(
        StoreAttributes store,
        Handler handler,
        Time time,
        GuardedSignal<Tracing> tracing,
        GuardedSignal<Metrics> metrics)
        implements HandlerInvoker {

    @Override
    public void invoke(List<Row> rows, Consumer<Runnable> caller) {
        Optional<Tracing.Call> call = tracing.ask(spans -> spans.begin(store, handler, rows));
        long begun = System.nanoTime();
        Throwable cause = null;
        try {
            handler.invoker().invoke(rows, caller);
        } catch (RuntimeException | Error e) {
            cause = unwrapped(e);
            throw e;
        } finally {
            end(call, rows, System.nanoTime() - begun, cause);
        }
    }

    /** Measuring within the span lets the SDK attach it as an exemplar. */
    private void end(Optional<Tracing.Call> call, List<Row> rows, long nanos, @Nullable Throwable cause) {
        metrics.use(meters -> meters.called(store, handler, rows, nanos, time, cause));
        tracing.guard(() -> call.ifPresent(span -> span.end(cause)));
    }

    private static Throwable unwrapped(Throwable thrown) {
        boolean wrapper = thrown instanceof Failed || thrown instanceof Transactions.CommitFailed;
        return wrapper && thrown.getCause() != null ? thrown.getCause() : thrown;
    }
}
