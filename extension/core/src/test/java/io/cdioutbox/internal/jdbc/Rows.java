package io.cdioutbox.internal.jdbc;

import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.cdioutbox.Failure;
import io.cdioutbox.Outbox;
import io.cdioutbox.Page;
import io.cdioutbox.internal.store.Body;
import io.cdioutbox.internal.store.Envelope;
import io.cdioutbox.internal.store.NewRow;
import io.cdioutbox.internal.store.Row;
import io.cdioutbox.internal.store.StoreException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** Rows for tests, which differ in their payloads. */
final class Rows {
    static final long NOW = 1_800_000_000_000L;
    static final String QUEUE = "orders";
    static final String HANDLER = "Shipping#reserve(OrderPlaced)";
    static final Failure FAILURE = new Failure("java.io.IOException", "java.io.IOException: down\n\tat Shipping");
    static final String HOSTILE =
            "NUL \0 lone \ud800 \udc00 emoji \ud83d\ude00 escape \u001b0041 '\"\\ ? ; {NOW} outbox_ ";

    private Rows() {}

    static NewRow row(long lane, String payload) {
        return row(QUEUE, HANDLER, lane, NOW, new Body(null, payload));
    }

    static NewRow row(String queue, String handler, long lane, long firedAt, Body body) {
        String id = UUID.randomUUID().toString();
        return new NewRow(new Envelope(id, queue, handler, lane, "OrderPlaced", 1, firedAt, null, "", ""), body, 0);
    }

    static NewRow delayed(long lane, String payload, long until) {
        NewRow row = row(lane, payload);
        return new NewRow(row.envelope(), row.body(), until);
    }

    static <T> List<T> many(int count, IntFunction<T> item) {
        return IntStream.range(0, count).mapToObj(item).toList();
    }

    static List<String> payloads(List<Row> rows) {
        return rows.stream().map(row -> row.body().payload()).toList();
    }

    static StoreException.Kind kindOf(Runnable failing) {
        return catchThrowableOfType(StoreException.class, failing::run).kind();
    }

    /** What a log would show of an exception. */
    static String printed(Throwable thrown) {
        var text = new StringWriter();
        thrown.printStackTrace(new PrintWriter(text));
        return text.toString();
    }

    static <T> List<T> allPages(Outbox.Selection<T> selection, Page.Sort sort, int size, Runnable betweenPages) {
        var items = new ArrayList<T>();
        String cursor = null;
        do {
            Page<T> page = selection.page(sort, size, cursor);
            items.addAll(page.items());
            cursor = page.next();
            betweenPages.run();
        } while (cursor != null);
        return items;
    }
}
