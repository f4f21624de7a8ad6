package io.cdioutbox.internal.telemetry;

import io.cdioutbox.internal.handler.Handler;
import io.cdioutbox.internal.handler.HandlerInvoker;
import io.cdioutbox.internal.handler.SharedCalls;
import io.cdioutbox.internal.store.Row;
import io.cdioutbox.internal.store.Time;
import io.cdioutbox.internal.store.Transactions;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Traces and times each call of a handler, with its transaction unless it shares that. */
record InstrumentedInvoker(
        StoreAttributes store,
        Handler handler,
        Time time,
        GuardedSignal<Tracing> tracing,
        GuardedSignal<Metrics> metrics)
        implements HandlerInvoker {

    @Override
    public void invoke(List<Row> rows, Consumer<Runnable> caller) {
        measured(rows, () -> {
            handler.invoker().invoke(rows, caller);
            return true;
        });
        delivered(rows);
    }

    @Override
    public boolean share(Consumer<SharedCalls> group) {
        return handler.invoker()
                .share(calls -> group.accept(new SharedCalls() {
                    @Override
                    public boolean invoke(Row row, Consumer<Runnable> caller) {
                        return measured(List.of(row), () -> calls.invoke(row, caller));
                    }

                    @Override
                    public void beforeCommit() {
                        calls.beforeCommit();
                    }

                    @Override
                    public void end(List<Row> rows, Runnable ending) {
                        calls.end(rows, ending);
                    }

                    @Override
                    public void committed(List<Row> rows) {
                        delivered(rows);
                        calls.committed(rows);
                    }
                }));
    }

    private void delivered(List<Row> rows) {
        metrics.use(meters -> meters.delivered(store, handler, rows, time.millis()));
    }

    private boolean measured(List<Row> rows, BooleanSupplier invocation) {
        Optional<Tracing.Call> call = tracing.ask(spans -> spans.begin(store, handler, rows));
        long begun = System.nanoTime();
        Throwable cause = null;
        try {
            return invocation.getAsBoolean();
        } catch (RuntimeException | Error e) {
            cause = unwrapped(e);
            throw e;
        } finally {
            end(call, rows, System.nanoTime() - begun, cause);
        }
    }

    /** Measuring within the span lets the SDK attach it as an exemplar. */
    private void end(Optional<Tracing.Call> call, List<Row> rows, long nanos, @Nullable Throwable cause) {
        metrics.use(meters -> meters.called(store, handler, rows, nanos, cause));
        tracing.guard(() -> call.ifPresent(span -> span.end(cause)));
    }

    private static Throwable unwrapped(Throwable thrown) {
        boolean wrapper = thrown instanceof Failed || thrown instanceof Transactions.CommitFailed;
        return wrapper && thrown.getCause() != null ? thrown.getCause() : thrown;
    }
}
