package io.cdioutbox.internal.telemetry;

import static io.opentelemetry.api.common.AttributeKey.longKey;
import static io.opentelemetry.api.common.AttributeKey.stringKey;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import io.cdioutbox.Failure;
import io.cdioutbox.internal.failure.Causes;
import io.cdioutbox.internal.handler.Handler;
import io.cdioutbox.internal.store.Row;
import io.opentelemetry.api.common.AttributeKey;
import io.opentelemetry.api.common.Attributes;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.SpanBuilder;
import io.opentelemetry.api.trace.SpanContext;
import io.opentelemetry.api.trace.SpanKind;
import io.opentelemetry.api.trace.StatusCode;
import io.opentelemetry.api.trace.Tracer;
import io.opentelemetry.context.Context;
import io.opentelemetry.context.Scope;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A consumer span for each call of a handler, by OpenTelemetry's conventions for messaging. */
final class Tracing {
    private static final AttributeKey<String> MESSAGE_ID = stringKey("messaging.message.id");
    private static final AttributeKey<Long> MESSAGE_COUNT = longKey("messaging.batch.message_count");
    private static final AttributeKey<Long> ATTEMPT = longKey("outbox.attempt");
    private static final AttributeKey<String> EXCEPTION_TYPE = stringKey("exception.type");
    private static final AttributeKey<String> EXCEPTION_TRACE = stringKey("exception.stacktrace");

    private final Tracer tracer;
    private final Map<String, Template> templates;

    private record Template(String name, Attributes attributes) {}

    private Tracing(Tracer tracer, List<Handler> handlers) {
        this.tracer = tracer;
        templates = handlers.stream().collect(toMap(Handler::name, Tracing::template));
    }

    static Optional<Tracing> open(OpenTelemetryBean sdk, List<Handler> handlers) {
        return Optional.of(new Tracing(sdk.get().getTracer(OpenTelemetryBean.SCOPE), handlers));
    }

    private static Template template(Handler handler) {
        return new Template(
                "process " + handler.queue(),
                Attributes.builder()
                        .put("messaging.system", "cdi-outbox")
                        .put("messaging.operation.name", "process")
                        .put("messaging.operation.type", "process")
                        .put("messaging.destination.name", handler.queue())
                        .put(AttributeKeys.HANDLER, handler.name())
                        .build());
    }

    /** The calling thread's trace, as it is stored. */
    String capture() {
        return StoredTrace.write(Context.current());
    }

    /** Starts a span, and makes it the calling thread's. Whatever context that thread was left with plays no part. */
    @SuppressWarnings("MustBeClosedChecker") // Call.end closes the scope.
    Call begin(StoreAttributes store, Handler handler, List<Row> rows) {
        Template template = requireNonNull(templates.get(handler.name()));
        SpanBuilder builder = tracer.spanBuilder(template.name())
                .setSpanKind(SpanKind.CONSUMER)
                .setAllAttributes(template.attributes())
                .setAllAttributes(store.full);
        Context parent = Context.root();
        if (handler.takesBatches()) {
            builder.setAttribute(MESSAGE_COUNT, (long) rows.size());
            rows.forEach(row -> link(builder, row));
        } else {
            Row row = rows.get(0);
            builder.setAttribute(MESSAGE_ID, row.envelope().deliveryId()).setAttribute(ATTEMPT, row.attempts() + 1L);
            parent = parent.with(Span.wrap(StoredTrace.read(row.envelope().trace())));
        }
        Span span = builder.setParent(parent).startSpan();
        return new Call(span, parent.with(span).makeCurrent());
    }

    private static void link(SpanBuilder builder, Row row) {
        SpanContext fired = StoredTrace.read(row.envelope().trace());
        if (fired.isValid()) {
            builder.addLink(fired, Attributes.of(MESSAGE_ID, row.envelope().deliveryId()));
        }
    }

    /** A span under way, which the thread that began it must end. */
    record Call(Span span, Scope scope) {

        void end(@Nullable Throwable cause) {
            try (scope) {
                if (cause != null && span.isRecording()) {
                    // Span.recordException would print a trace of any size, and trusts getMessage() not to throw.
                    Failure failure = Causes.describe(cause);
                    span.setStatus(StatusCode.ERROR)
                            .setAttribute(AttributeKeys.ERROR_TYPE, failure.exception())
                            .addEvent(
                                    "exception",
                                    Attributes.of(
                                            EXCEPTION_TYPE, failure.exception(), EXCEPTION_TRACE, failure.trace()));
                }
            } finally {
                span.end();
            }
        }
    }
}
