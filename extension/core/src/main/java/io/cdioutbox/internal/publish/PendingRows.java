package io.cdioutbox.internal.publish;

import static java.lang.System.Logger.Level.ERROR;
import static java.util.stream.Collectors.joining;

import io.cdioutbox.internal.runtime.StoreRuntime;
import io.cdioutbox.internal.store.EventWriter;
import io.cdioutbox.internal.store.EventWriter.Claim;
import io.cdioutbox.internal.store.Hint;
import io.cdioutbox.internal.store.NewRow;
import io.cdioutbox.internal.transaction.BeforeCommitSteps;
import jakarta.transaction.Status;
import jakarta.transaction.Synchronization;
import jakarta.transaction.TransactionSynchronizationRegistry;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The rows that one transaction has fired into one store. The transaction's thread owns them.
 *
 * <p>They are inserted among its {@link BeforeCommitSteps}. By then no savepoint can undo them, and the transaction
 * holds the lock of every row that it changes. So of two transactions that change the same row, the one that commits
 * first has the lower ids.
 */
public final class PendingRows implements Synchronization {
    private static final System.Logger LOG = System.getLogger(PendingRows.class.getName());
    private static final int MAX_HINTS = 1000;

    /** The event that CDI is passing to its handlers, one after another. */
    Publisher.@Nullable Publication current;

    final StoreRuntime store;
    private final EventWriter writer;
    private final TransactionSynchronizationRegistry registry;

    private final SpillingBuffer buffer = new SpillingBuffer();
    private final Set<Hint> hints = new HashSet<>();

    /** For each name in the buffer, the number of its first row there that no cancel has followed. */
    private final Map<String, Long> firstUncancelled = new HashMap<>();

    private long added;
    private long drained;
    private BooleanSupplier intact;
    private long lastClaimTime = Long.MIN_VALUE;
    private long firstId;
    private boolean completed;
    private boolean woken;

    /** Joins the transaction at once, so that {@code fire} throws if the data source cannot take part in it. */
    PendingRows(StoreRuntime store, TransactionSynchronizationRegistry registry) {
        this.store = store;
        this.writer = store.writer();
        this.registry = registry;

        intact = writer.join();
    }

    /**
     * Returns nothing for a duplicate. Each claim gets a time of its own, since after a rollback to a savepoint the
     * same id may be claimed again.
     */
    Optional<Claim> claimEventId(List<String> typeNames, String id) {
        lastClaimTime = Math.max(now(), lastClaimTime + 1);
        var claim = new Claim(typeNames, id, lastClaimTime);
        return writer.claimEventId(claim) ? Optional.of(claim) : Optional.empty();
    }

    /** The store's time, in milliseconds since the epoch. */
    long now() {
        return store.time().millis();
    }

    void add(NewRow row, @Nullable Claim claim) {
        if (completed) {
            insert(List.of(row));
        } else {
            buffer.add(new SpillingBuffer.Entry(row, claim));
            if (row.name() != null) {
                firstUncancelled.putIfAbsent(row.name().hashes().get(0), added);
            }
            added++;
        }
    }

    /** It inserts nothing early, since that could change the order of this transaction's other events. */
    boolean cancel(List<String> hashes, Set<String> spared) {
        boolean wasBuffered = firstUncancelled.remove(hashes.get(0)) != null;
        return writer.cancel(hashes, spared) || wasBuffered;
    }

    /**
     * Inserts the rows early, for a statement that must see them. At the commit, a mark shows whether they were undone.
     */
    void flush() {
        if (!buffer.isEmpty()) {
            write();
            intact = writer.mark();
        }
    }

    /** Inserts the rows. If a synchronization fires even later, its events are inserted at once. */
    void complete() {
        write();
        completed = true;
    }

    private void write() {
        if (!intact.getAsBoolean()) {
            throw new IllegalStateException("The database undid a part of this transaction in which the outbox had"
                    + " written. If a deadlock's exception was caught, let it roll the transaction back. If that was"
                    + " a rollback to a savepoint, fire events and call the Outbox only where no savepoint is open.");
        }
        buffer.drain(entries -> insert(withoutUndone(withoutCancelled(entries))));
        firstUncancelled.clear();
    }

    private List<SpillingBuffer.Entry> withoutCancelled(List<SpillingBuffer.Entry> entries) {
        var kept = new ArrayList<SpillingBuffer.Entry>(entries.size());
        for (SpillingBuffer.Entry entry : entries) {
            NewRow.Name name = entry.row().name();
            if (name == null || firstUncancelled.getOrDefault(name.hashes().get(0), Long.MAX_VALUE) <= drained) {
                kept.add(entry);
            }
            drained++;
        }
        return kept;
    }

    /** Leaves out the events whose id a rollback to a savepoint has released, or they could be stored twice. */
    private List<NewRow> withoutUndone(List<SpillingBuffer.Entry> entries) {
        var claims = new HashSet<Claim>();
        for (SpillingBuffer.Entry entry : entries) {
            if (entry.claim() != null) {
                claims.add(entry.claim());
            }
        }
        Set<Claim> undone = claims.isEmpty() ? Set.of() : writer.undone(claims);
        var rows = new ArrayList<NewRow>(entries.size());
        for (SpillingBuffer.Entry entry : entries) {
            if (entry.claim() == null || !undone.contains(entry.claim())) {
                rows.add(entry.row());
            }
        }
        return rows;
    }

    private void insert(List<NewRow> rows) {
        if (rows.isEmpty()) {
            return;
        }
        if (hasName(rows)) {
            long id = NameConflicts.explained(() -> namedTypes(rows), () -> writer.insertReplacing(rows));
            firstId = hints.isEmpty() ? id : firstId;
        } else if (hints.isEmpty()) {
            // The first row is inserted alone, since the hints need its id.
            firstId = writer.insert(rows.get(0));
            if (rows.size() > 1) {
                writer.insertAll(rows.subList(1, rows.size()));
            }
        } else {
            writer.insertAll(rows);
        }
        for (NewRow row : rows) {
            hints.add(
                    hints.size() < MAX_HINTS
                            ? Hint.of(row, firstId)
                            : Hint.anywhere(row.envelope().queue()));
        }
    }

    private static String namedTypes(List<NewRow> rows) {
        return rows.stream()
                .filter(row -> row.name() != null)
                .map(row -> row.envelope().type())
                .distinct()
                .collect(joining(" or "));
    }

    private static boolean hasName(List<NewRow> rows) {
        for (NewRow row : rows) {
            if (row.name() != null) {
                return true;
            }
        }
        return false;
    }

    @Override
    public void beforeCompletion() {}

    /** Called by the {@code AFTER_SUCCESS} observer. A server may call that too early, or not at all. */
    public void afterSuccess() {
        if (completed && registry.getTransactionStatus() != Status.STATUS_ACTIVE) {
            wakeOnce();
        }
    }

    @Override
    public void afterCompletion(int status) {
        buffer.close();
        if (status != Status.STATUS_COMMITTED) {
            return;
        }
        if (!buffer.isEmpty()) {
            LOG.log(ERROR, "The transaction manager committed without calling beforeCompletion: events are lost");
        }
        wakeOnce();
    }

    private void wakeOnce() {
        if (!woken && !hints.isEmpty()) {
            woken = true;
            store.committed(hints);
        }
    }
}
