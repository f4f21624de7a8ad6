package io.cdioutbox.internal.relay.schedule;

import static java.util.stream.Collectors.groupingBy;

import io.cdioutbox.internal.relay.read.Read;
import io.cdioutbox.internal.store.QueuePage;
import io.cdioutbox.internal.store.Row;
import io.cdioutbox.internal.store.RowStore;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The reads of one or more queues, as one statement. Queues join it in the step of the planner that makes it, and so
 * before it runs.
 */
final class SharedRead {
    /** With the smallest pages, this is room for 32 queues. */
    private static final int MOST_ROWS = 1024;

    final long step;
    private final Map<QueueState, Read.Shareable> reads = new LinkedHashMap<>();
    private int rows;

    SharedRead(long step) {
        this.step = step;
    }

    boolean isFull() {
        return rows >= MOST_ROWS;
    }

    void add(QueueState queue, Read.Shareable read) {
        reads.put(queue, read);
        rows += read.limit();
    }

    /** The rows by queue. It runs outside the lock. */
    Map<String, List<Row>> fetch(RowStore store) {
        if (reads.size() == 1) {
            var only = reads.entrySet().iterator().next();
            return Map.of(only.getKey().name, only.getValue().fetch(store, only.getKey().name));
        }
        List<QueuePage> pages = reads.entrySet().stream()
                .map(read -> read.getValue().asPage(read.getKey().name))
                .toList();
        return store.readPages(pages).stream()
                .collect(groupingBy(row -> row.envelope().queue()));
    }

    /** Gives each queue its page, and returns whether more reading is due at once. The pages are null after a failure. */
    boolean end(@Nullable Map<String, List<Row>> pages, long duration) {
        reads.forEach((queue, read) ->
                queue.endRead(read, pages == null ? null : pages.getOrDefault(queue.name, List.of()), duration));
        return (isFull() && reads.size() > 1) || reads.keySet().stream().anyMatch(queue -> queue.reader.isBehind());
    }
}
