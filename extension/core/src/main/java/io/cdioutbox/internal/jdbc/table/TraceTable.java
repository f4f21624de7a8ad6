package io.cdioutbox.internal.jdbc.table;

import static java.lang.System.Logger.Level.WARNING;

import io.cdioutbox.Failure;
import io.cdioutbox.internal.failure.Causes;
import io.cdioutbox.internal.jdbc.connection.Jdbc;
import io.cdioutbox.internal.jdbc.sql.Clause;
import io.cdioutbox.internal.jdbc.sql.ListSplitter;
import io.cdioutbox.internal.jdbc.sql.Sql;
import io.cdioutbox.internal.jdbc.sql.Table;
import io.cdioutbox.internal.store.StoreException;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.LongSupplier;
import java.util.function.Predicate;

/**
 * The table that has the frames of equal stack traces once. Any thread may call it.
 *
 * <p>Nothing counts the rows that refer to frames, since nodes of release 1.0.0 move and delete rows too. Instead, a
 * node renews {@code used_at} just before it writes a reference. The clean-up deletes only frames that nobody has renewed
 * for a day, and that it finds in no row.
 */
public final class TraceTable {
    private static final System.Logger LOG = System.getLogger(TraceTable.class.getName());

    private static final long KEPT_MILLIS = Duration.ofDays(1).toMillis();

    /** Short, so that frames that a failover has lost are soon stored again. */
    private static final long RENEWED_EVERY_MILLIS = Duration.ofSeconds(10).toMillis();

    private static final int RENEWALS_REMEMBERED = 100;

    private static final String SET_USED_AT = "UPDATE outbox_trace {BY_KEY} SET used_at = ? WHERE ";
    private static final Sql RENEW = Sql.locking(SET_USED_AT + "trace_hash = ?");
    private static final Sql INSERT =
            Sql.locking("INSERT INTO outbox_trace (trace_hash, used_at, frames) VALUES (?, ?, ?) {IF_ABSENT}");
    private static final Sql OLD = Sql.scanning("SELECT trace_hash FROM outbox_trace WHERE used_at < ?");

    /** A row takes its failure only forward through these, so a search in this order misses none that moves. */
    private static final List<Table> REFERRING =
            List.of(EventTables.DELIVERY, EventTables.DEAD_LETTER, EventTables.HISTORY, EventTables.ARCHIVE);

    private final Jdbc jdbc;
    private final LongSupplier clock;
    private final Map<String, Long> renewedAt = new ConcurrentHashMap<>();
    private final AtomicBoolean refused = new AtomicBoolean();

    public TraceTable(Jdbc jdbc, LongSupplier clock) {
        this.jdbc = jdbc;
        this.clock = clock;
    }

    /** Stores a failure's frames if that is worthwhile and possible, and returns what its row has to keep. */
    public Failure share(Failure failure, Predicate<String> isFrame) {
        if (jdbc.transactions().isActive()) {
            // A rollback would take away frames that other rows already refer to.
            return failure;
        }
        return SplitTrace.of(failure.trace(), isFrame)
                .filter(this::tryToStore)
                .map(split -> new Failure(failure.exception(), split.own()))
                .orElse(failure);
    }

    private boolean tryToStore(SplitTrace trace) {
        try {
            store(trace);
            return true;
        } catch (StoreException e) {
            if (e.kind() == StoreException.Kind.UNREACHABLE) {
                throw e;
            }
            if (!refused.getAndSet(true)) {
                LOG.log(
                        WARNING,
                        "The frames of a stack trace could not be shared, so the event keeps all of its trace:"
                                + Causes.forLog(e));
            }
            return false;
        }
    }

    private void store(SplitTrace trace) {
        long now = clock.getAsLong();
        Long last = renewedAt.get(trace.hash());
        if (last != null && Math.abs(now - last) < RENEWED_EVERY_MILLIS) {
            return;
        }
        if (jdbc.update(RENEW, now, trace.hash()) == 0) {
            jdbc.insertIfAbsent(INSERT, trace.hash(), now, trace.frames());
        }
        if (renewedAt.size() >= RENEWALS_REMEMBERED) {
            renewedAt.clear();
        }
        renewedAt.put(trace.hash(), now);
    }

    /**
     * Deletes the frames that no row needs, and returns their number. That reads every table of events, so it does
     * nothing until more than {@code tolerated} may be unused. Call it outside any transaction.
     */
    public int deleteUnused(int tolerated) {
        long now = clock.getAsLong();
        long before = now - KEPT_MILLIS;
        List<String> old = jdbc.query(OLD, row -> row.getString(1), before);
        if (old.size() <= tolerated) {
            return 0;
        }
        Set<String> needed = referredTo();
        // Frames that are needed must not start another search for a day.
        ListSplitter.sumOverChunks(old.stream().filter(needed::contains).toList(), chunk -> {
            Clause where = Clause.in("trace_hash", chunk);
            return jdbc.update(Sql.locking(SET_USED_AT + where.text()), now, where.values());
        });
        return ListSplitter.sumOverChunks(
                old.stream().filter(hash -> !needed.contains(hash)).toList(), chunk -> {
                    Clause where = Clause.in("trace_hash", chunk).and(Clause.of("used_at < ?", before));
                    return jdbc.update(
                            Sql.locking("DELETE {TARGET} FROM outbox_trace {BY_KEY} WHERE " + where.text()),
                            where.values());
                });
    }

    private Set<String> referredTo() {
        String pattern = "%#" + "_".repeat(SplitTrace.HASH_LENGTH);
        var hashes = new HashSet<String>();
        for (Table table : REFERRING) {
            Sql sql = Sql.scanning("SELECT DISTINCT {TRACE_HASH} FROM " + table.name() + " WHERE last_trace LIKE ?");
            hashes.addAll(jdbc.query(sql, row -> row.getString(1), pattern));
        }
        return hashes;
    }
}
