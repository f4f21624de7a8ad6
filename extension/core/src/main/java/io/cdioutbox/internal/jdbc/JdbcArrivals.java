package io.cdioutbox.internal.jdbc;

import io.cdioutbox.internal.jdbc.connection.Jdbc;
import io.cdioutbox.internal.jdbc.table.EventIdTable;
import io.cdioutbox.internal.store.Arrivals;
import io.cdioutbox.internal.store.EventWriter;
import io.cdioutbox.internal.store.Hint;
import io.cdioutbox.internal.store.NewRow;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.function.LongSupplier;
import java.util.stream.Collectors;

/**
 * Keeps receipts in the table of event ids. A receipt has no age until its sender has deleted the row, so no clean-up
 * removes it before, not even that of an older release.
 */
final class JdbcArrivals implements Arrivals {
    private static final long NO_AGE = Long.MAX_VALUE;
    /** A node that was frozen may still send a row that another has since deleted. */
    private static final Duration KEPT_AT_LEAST = Duration.ofDays(1);

    private final Jdbc jdbc;
    private final EventWriter writer;
    private final LongSupplier clock;

    JdbcArrivals(Jdbc jdbc, EventWriter writer, LongSupplier clock) {
        this.jdbc = jdbc;
        this.writer = writer;
        this.clock = clock;
    }

    @Override
    public Set<Hint> receive(List<Arrival> arrivals, Runnable beforeCommit) {
        // Sorted, so that two nodes that send the same rows cannot deadlock.
        List<String> receipts = arrivals.stream().map(Arrival::receipt).sorted().toList();
        if (jdbc.dialect().claimEventIds(receipts.size()).isPresent()) {
            try {
                return jdbc.atomically(() -> insert(arrivals, claimTogether(receipts), beforeCommit));
            } catch (SomeHaveArrived rolledBack) {
                // The statement's count does not say which they are.
            }
        }
        return jdbc.atomically(() -> insert(arrivals, claimEach(receipts), beforeCommit));
    }

    private Set<String> claimTogether(List<String> receipts) {
        int claimed = EventIdTable.claimAll(jdbc, hashes(receipts), NO_AGE);
        if (claimed > 0 && claimed < receipts.size()) {
            throw new SomeHaveArrived();
        }
        return claimed == 0 ? Set.of() : Set.copyOf(receipts);
    }

    private Set<String> claimEach(List<String> receipts) {
        return receipts.stream()
                .filter(receipt -> EventIdTable.claim(jdbc, EventIdTable.hashOfReceipt(receipt), NO_AGE))
                .collect(Collectors.toSet());
    }

    private Set<Hint> insert(List<Arrival> arrivals, Set<String> claimed, Runnable beforeCommit) {
        List<NewRow> rows = arrivals.stream()
                .filter(arrival -> claimed.contains(arrival.receipt()))
                .map(Arrival::row)
                .toList();
        if (rows.isEmpty()) {
            return Set.of();
        }
        long firstId = writer.insert(rows.get(0));
        writer.insertAll(rows.subList(1, rows.size()));
        beforeCommit.run();
        return rows.stream().map(row -> Hint.of(row, firstId)).collect(Collectors.toSet());
    }

    @Override
    public void release(List<String> receipts) {
        EventIdTable.retime(jdbc, hashes(receipts), clock.getAsLong() + KEPT_AT_LEAST.toMillis());
    }

    private static List<byte[]> hashes(List<String> receipts) {
        return receipts.stream().map(EventIdTable::hashOfReceipt).toList();
    }

    private static final class SomeHaveArrived extends RuntimeException {
        private static final long serialVersionUID = 1;

        SomeHaveArrived() {
            super(null, null, false, false);
        }
    }
}
