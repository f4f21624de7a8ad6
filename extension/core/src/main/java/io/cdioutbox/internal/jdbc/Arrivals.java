package io.cdioutbox.internal.jdbc;

import io.cdioutbox.internal.jdbc.connection.Jdbc;
import io.cdioutbox.internal.jdbc.table.EventIdTable;
import io.cdioutbox.internal.store.EventWriter;
import io.cdioutbox.internal.store.Hint;
import io.cdioutbox.internal.store.NewRow;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.function.LongSupplier;
import java.util.stream.Collectors;

/**
 * Takes in the events that cross from another store. Each leaves a <em>receipt</em> in the table of event ids, so that it
 * arrives once however often it is sent. A receipt has no age until its sender has deleted the row, so no clean-up
 * removes it before, not even that of an older release.
 */
public final class Arrivals {
    private static final long NO_AGE = Long.MAX_VALUE;
    /** A node that was frozen may still send a row that another has since deleted. */
    private static final Duration KEPT_AT_LEAST = Duration.ofDays(1);

    private final Jdbc jdbc;
    private final EventWriter writer;
    private final LongSupplier clock;

    /** {@code receipt} is the same each time that the row is sent, and differs for every other. */
    public record Arrival(String receipt, NewRow row) {}

    Arrivals(Jdbc jdbc, EventWriter writer, LongSupplier clock) {
        this.jdbc = jdbc;
        this.writer = writer;
        this.clock = clock;
    }

    /** Inserts the rows that have not arrived before, in order and in a transaction of its own. Returns where they are. */
    public Set<Hint> receive(List<Arrival> arrivals) {
        return jdbc.atomically(Duration.ZERO, () -> {
            List<NewRow> rows = arrivals.stream()
                    .filter(arrival -> EventIdTable.claim(jdbc, hash(arrival.receipt()), NO_AGE))
                    .map(Arrival::row)
                    .toList();
            if (rows.isEmpty()) {
                return Set.of();
            }
            long firstId = writer.insert(rows.get(0));
            writer.insertAll(rows.subList(1, rows.size()));
            return rows.stream().map(row -> Hint.of(row, firstId)).collect(Collectors.toSet());
        });
    }

    /** Lets receipts expire, once the sender has deleted their rows. */
    public void release(List<String> receipts) {
        EventIdTable.retime(
                jdbc, receipts.stream().map(Arrivals::hash).toList(), clock.getAsLong() + KEPT_AT_LEAST.toMillis());
    }

    /** Part of the stored format. No event type has this name. */
    private static byte[] hash(String receipt) {
        return EventIdTable.hash("\0receipt", receipt);
    }
}
