package io.cdioutbox.internal.telemetry;

import io.cdioutbox.internal.platform.Platform;
import io.cdioutbox.internal.store.EventWriter;
import io.cdioutbox.internal.store.NewRow;
import io.cdioutbox.internal.transaction.AfterCommit;
import jakarta.transaction.TransactionSynchronizationRegistry;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BooleanSupplier;

/** Counts the rows of each transaction, and reports them as fired if it commits. */
final class MeasuredEventWriter implements EventWriter {
    private final EventWriter next;
    private final StoreAttributes store;
    private final Platform platform;
    private final GuardedSignal<Metrics> metrics;

    MeasuredEventWriter(EventWriter next, StoreAttributes store, Platform platform, GuardedSignal<Metrics> metrics) {
        this.next = next;
        this.store = store;
        this.platform = platform;
        this.metrics = metrics;
    }

    /**
     * Registers the synchronization now. The rows are inserted so late in the commit that Liberty might refuse it then.
     */
    @Override
    public BooleanSupplier join() {
        metrics.use(meters -> tally());
        return next.join();
    }

    @Override
    public BooleanSupplier mark() {
        return next.mark();
    }

    @Override
    public long insert(NewRow row) {
        long id = next.insert(row);
        metrics.use(meters -> tally().add(row, meters));
        return id;
    }

    @Override
    public void insertAll(List<NewRow> rows) {
        next.insertAll(rows);
        count(rows);
    }

    @Override
    public long insertReplacing(List<NewRow> rows) {
        long firstId = next.insertReplacing(rows);
        count(rows);
        return firstId;
    }

    @Override
    public boolean cancel(List<String> hashes, Set<String> spared) {
        return next.cancel(hashes, spared);
    }

    private void count(List<NewRow> rows) {
        metrics.use(meters -> {
            Tally tally = tally();
            rows.forEach(row -> tally.add(row, meters));
        });
    }

    @Override
    public boolean claimEventId(Claim claim) {
        return next.claimEventId(claim);
    }

    @Override
    public Set<Claim> undone(Collection<Claim> claims) {
        return next.undone(claims);
    }

    private Tally tally() {
        TransactionSynchronizationRegistry registry = platform.transactionRegistry();
        if (registry.getResource(this) instanceof Tally tally) {
            return tally;
        }
        var tally = new Tally();
        registry.registerInterposedSynchronization(tally);
        registry.putResource(this, tally);
        return tally;
    }

    /** Owned by its transaction's thread. */
    private final class Tally implements AfterCommit {
        private final Map<String, Integer> rowsByHandler = new HashMap<>();

        void add(NewRow row, Metrics meters) {
            rowsByHandler.merge(row.envelope().handler(), 1, Integer::sum);
            meters.stored(store, row);
        }

        @Override
        public void committed() {
            metrics.use(meters -> meters.committed(store, rowsByHandler));
        }
    }
}
