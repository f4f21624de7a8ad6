package io.cdioutbox.internal.telemetry;

import io.cdioutbox.internal.store.Headers;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.SpanContext;
import io.opentelemetry.api.trace.propagation.W3CTraceContextPropagator;
import io.opentelemetry.context.Context;
import io.opentelemetry.context.propagation.TextMapGetter;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A span's context in a row. It is W3C Trace Context whatever the server propagates, so that any node can read it. */
final class StoredTrace {
    private static final String STATE = "tracestate";
    private static final int LONG_MEMBER = 128;

    private static final TextMapGetter<Map<String, String>> GETTER = new TextMapGetter<>() {
        @Override
        public Iterable<String> keys(Map<String, String> headers) {
            return headers.keySet();
        }

        @Override
        public @Nullable String get(@Nullable Map<String, String> headers, String name) {
            return headers == null ? null : headers.get(name);
        }
    };

    private StoredTrace() {}

    /** Empty if the context has no span. */
    static String write(Context context) {
        var headers = new HashMap<String, String>();
        W3CTraceContextPropagator.getInstance()
                .inject(context, headers, (unused, name, value) -> headers.put(name, value));
        String stored = Headers.write(headers);
        while (stored.length() > Headers.MAX_LENGTH) {
            headers.computeIfPresent(STATE, (name, state) -> withoutOneMember(state));
            stored = Headers.write(headers);
        }
        return stored;
    }

    /** The invalid context if the text holds none. */
    static SpanContext read(String stored) {
        if (stored.isEmpty()) {
            return SpanContext.getInvalid();
        }
        return Span.fromContext(
                        W3CTraceContextPropagator.getInstance().extract(Context.root(), Headers.read(stored), GETTER))
                .getSpanContext();
    }

    /** As the W3C asks: long members go first, and then those at the end. */
    private static @Nullable String withoutOneMember(String state) {
        var members = new ArrayList<>(List.of(state.split(",", -1)));
        int last = members.size() - 1;
        int dropped = last;
        while (dropped >= 0 && members.get(dropped).length() <= LONG_MEMBER) {
            dropped--;
        }
        members.remove(dropped < 0 ? last : dropped);
        return members.isEmpty() ? null : String.join(",", members);
    }
}
