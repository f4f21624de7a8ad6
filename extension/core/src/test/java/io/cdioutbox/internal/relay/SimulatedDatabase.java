package io.cdioutbox.internal.relay;

import io.cdioutbox.DeadLetter;
import io.cdioutbox.Failure;
import io.cdioutbox.Ordering;
import io.cdioutbox.StoreId;
import io.cdioutbox.internal.store.Arrivals;
import io.cdioutbox.internal.store.Body;
import io.cdioutbox.internal.store.HandlerPlacement;
import io.cdioutbox.internal.store.Hint;
import io.cdioutbox.internal.store.Lanes;
import io.cdioutbox.internal.store.NewRow;
import io.cdioutbox.internal.store.QueuePage;
import io.cdioutbox.internal.store.Reservation;
import io.cdioutbox.internal.store.Row;
import io.cdioutbox.internal.store.RowStore;
import io.cdioutbox.internal.store.Shards;
import io.cdioutbox.internal.store.StoreException;
import io.cdioutbox.internal.store.name.Names;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The table in memory, with ids that are taken before commit, row locks, and transactions that can roll back. */
final class SimulatedDatabase implements RowStore {

    /** A fault to build in, to show that the simulation would notice it. */
    enum Sabotage {
        NONE,
        NO_FENCE,
        REORDERED_LANES,
        ROWS_KNOWN_BY_ID_ALONE,
        NO_RECEIPT,
        NO_GENERATIONS,
        NO_RESERVATION
    }

    record Stored(long lane, Row row) {}

    /** The changes that a commit applies, and the rows that are locked until then. */
    final class Transaction {
        final List<Runnable> changes = new ArrayList<>();
        final Set<Long> setAside = new HashSet<>();
        private final Set<Object> locks = new HashSet<>();

        void end(boolean commit) {
            locked.removeAll(locks);
            locks.clear();
            if (commit) {
                changes.forEach(Runnable::run);
            }
            changes.clear();
        }
    }

    final TreeMap<Long, Stored> rows = new TreeMap<>();
    final Map<String, Long> holds = new HashMap<>();
    final Map<String, Reservation> reservations = new HashMap<>();
    final StoreId id;
    final Names names = new Names(new SimulatedNames(this));
    Transaction current;
    long downUntil;

    private final List<Row> deadLetters = new ArrayList<>();
    /** The ids of rows, receipts and names. */
    private final Set<Object> locked = new HashSet<>();

    private final Set<String> receipts = new HashSet<>();
    private final LongSupplier clock;
    private final Guarantees guarantees;
    private final Sabotage sabotage;
    private long lastId;

    SimulatedDatabase(StoreId id, LongSupplier clock, Guarantees guarantees, Sabotage sabotage) {
        this.id = id;
        this.clock = clock;
        this.guarantees = guarantees;
        this.sabotage = sabotage;
    }

    long insert(NewRow fired, Transaction transaction) {
        var row = new Row(
                ++lastId,
                0,
                0,
                fired.notBefore(),
                null,
                null,
                fired.envelope(),
                fired.body().size(),
                fired.body());
        transaction.changes.add(() -> rows.put(row.id(), new Stored(fired.lane(), row)));
        return row.id();
    }

    /** Claims receipts for the current transaction. The rows take their ids at the commit, after any loss of ids. */
    Set<Hint> receive(List<Arrivals.Arrival> arrivals) {
        var hints = new LinkedHashSet<Hint>();
        for (Arrivals.Arrival arrival : arrivals) {
            if (locked.contains(arrival.receipt())) {
                throw new StoreException(StoreException.Kind.CONTENDED, "The receipt is locked", null);
            }
            if (!receipts.contains(arrival.receipt()) || sabotage == Sabotage.NO_RECEIPT) {
                locked.add(arrival.receipt());
                current.locks.add(arrival.receipt());
                current.changes.add(() -> arrive(arrival));
                hints.add(Hint.of(arrival.row(), lastId + 1));
            }
        }
        return hints;
    }

    private void arrive(Arrivals.Arrival arrival) {
        var atOnce = new Transaction();
        long arrived = insert(arrival.row(), atOnce);
        atOnce.end(true);
        receipts.add(arrival.receipt());
        guarantees.arrived(rows.get(arrived).row(), clock.getAsLong());
    }

    /** Whether the row is here only to cross to another store. */
    boolean crosses(Row row) {
        return !guarantees.of(row).store.equals(id);
    }

    /** Locks a name for the current transaction. */
    void lock(String hash) {
        if (!current.locks.contains(hash) && !locked.add(hash)) {
            throw new StoreException(StoreException.Kind.CONTENDED, "The name is locked", null);
        }
        current.locks.add(hash);
    }

    /** Deletes a row for a cancel or a replacement. */
    boolean withdraw(String deliveryId) {
        Optional<Row> found = rows.values().stream()
                .map(Stored::row)
                .filter(row -> row.envelope().deliveryId().equals(deliveryId))
                .findAny();
        found.filter(this::isUnchanged)
                .ifPresent(row -> change(row, () -> {
                    rows.remove(row.id());
                    guarantees.withdrawn(row);
                }));
        return found.isPresent();
    }

    void setAside(long id) {
        if (!locked.contains(id)) {
            giveUp(id);
        }
    }

    private void giveUp(long id) {
        Row row = rows.remove(id).row();
        deadLetters.add(row);
        guarantees.gaveUp(row);
    }

    void replay() {
        for (Row row : deadLetters) {
            var again = new Row(++lastId, 0, 0, 0, null, null, row.envelope(), row.size(), row.body());
            rows.put(again.id(), new Stored(again.lane(), again));
            guarantees.replayed(row);
        }
        deadLetters.clear();
    }

    /** Raises the revision of a row that is not delayed, and ends its backoff. */
    void retryNow(long id) {
        Stored stored = rows.get(id);
        if (stored != null
                && !locked.contains(id)
                && (stored.row().attempts() > 0 || stored.lane() >= Lanes.UNORDERED)) {
            Row row = stored.row();
            long lane = stored.lane() < Lanes.UNORDERED ? Lanes.parkedUntil(0) : stored.lane();
            var changed = new Row(
                    id,
                    row.revision() + 1,
                    row.attempts(),
                    0,
                    row.lastException(),
                    null,
                    row.envelope(),
                    row.size(),
                    row.body());
            rows.put(id, new Stored(lane, changed));
        }
    }

    /** Loses the newest rows and hands their ids out again, as a promoted standby does. No insert may be under way. */
    void loseNewest(int count) {
        for (int i = 0; i < count && !rows.isEmpty() && !locked.contains(rows.lastKey()); i++) {
            guarantees.lost(rows.pollLastEntry().getValue().row());
        }
        lastId = rows.isEmpty() ? 0 : rows.lastKey();
    }

    @Override
    public Summary summary() {
        Set<String> occupied =
                rows.values().stream().map(stored -> stored.row().queue()).collect(Collectors.toSet());
        return new Summary(clock.getAsLong(), occupied, Map.copyOf(holds));
    }

    @Override
    public List<Row> readUnordered(String queue, long firstId, Shards shards, Set<String> skipped, int limit) {
        return page(
                queue,
                limit,
                stored -> stored.lane() == Lanes.UNORDERED
                        && stored.row().id() >= firstId
                        && shards.has((int) (stored.row().id() % Shards.COUNT))
                        && !skipped.contains(stored.row().envelope().handler()));
    }

    @Override
    public List<Row> readRange(String queue, long firstLane, long lastLane, int limit) {
        return page(queue, limit, stored -> stored.lane() >= firstLane && stored.lane() <= lastLane);
    }

    @Override
    public List<Row> readLanes(String queue, List<Long> lanes, int limit) {
        return page(queue, limit, stored -> lanes.contains(stored.lane()));
    }

    @Override
    public boolean readsManyQueuesAtOnce() {
        return true;
    }

    @Override
    public List<Row> readPages(List<QueuePage> pages) {
        return pages.stream()
                .flatMap(page -> page(
                        page.queue(),
                        page.limit(),
                        stored -> page.lanes().contains(stored.lane())
                                && stored.row().id() >= page.firstId()
                                && page.shards().has((int) (stored.row().id() % Shards.COUNT)))
                        .stream())
                .toList();
    }

    @Override
    public List<Row> readOldest(String queue, Shards shards, long now, int limit) {
        return runnableHeads(queue, shards, now)
                .sorted(Comparator.comparingLong(
                        row -> Math.max(row.dueAt(), row.envelope().firedAt())))
                .limit(limit)
                .toList();
    }

    @Override
    public List<Row> readNewest(String queue, Shards shards, long now, int limit) {
        return runnableHeads(queue, shards, now)
                .filter(row -> row.attempts() == 0)
                .sorted(Comparator.comparingLong(Row::id).reversed())
                .limit(limit)
                .toList();
    }

    private Stream<Row> runnableHeads(String queue, Shards shards, long now) {
        var seen = new HashSet<Long>();
        return in(queue)
                .filter(stored -> stored.lane() >= Lanes.UNORDERED)
                .map(Stored::row)
                .filter(row -> seen.add(row.laneKey()) && shards.has(row.shard()) && row.backoffInLane() <= now);
    }

    @Override
    public Optional<Reservation> reservation(String queue) {
        return Optional.ofNullable(reservations.get(queue));
    }

    @Override
    public boolean replaceReservation(String queue, Reservation expected, Reservation next) {
        boolean unchanged = Objects.equals(reservations.get(queue), expected);
        if (unchanged && sabotage != Sabotage.NO_RESERVATION) {
            reservations.put(queue, next);
        }
        return unchanged;
    }

    private List<Row> page(String queue, int limit, Predicate<Stored> wanted) {
        int direction = sabotage == Sabotage.REORDERED_LANES ? -1 : 1;
        return in(queue)
                .filter(wanted)
                .sorted(Comparator.comparingLong(Stored::lane)
                        .thenComparingLong(stored -> direction * stored.row().id()))
                .limit(limit)
                .map(Stored::row)
                .map(row -> row.id() % 7 == 0 ? row.with(null) : row)
                .toList();
    }

    private Stream<Stored> in(String queue) {
        return rows.values().stream().filter(stored -> stored.row().queue().equals(queue));
    }

    @Override
    public Optional<Body> body(Row row) {
        return find(row).map(Row::body);
    }

    @Override
    public boolean mayRunReplaced(Row row) {
        return names.mayRunReplaced(row);
    }

    @Override
    public boolean acknowledge(List<Row> acknowledged, Runnable ifReplaced) {
        boolean all = names.acknowledge(acknowledged, this::delete, row -> {
            current.changes.add(() -> guarantees.acknowledged(row));
            ifReplaced.run();
        });
        return all
                || (sabotage == Sabotage.NO_GENERATIONS
                        && acknowledged.stream().allMatch(row -> guarantees.of(row).withdrawn));
    }

    private boolean delete(List<Row> acknowledged) {
        List<Row> unchanged = acknowledged.stream().filter(this::isUnchanged).toList();
        unchanged.forEach(row -> change(row, () -> {
            rows.remove(row.id());
            if (crosses(row)) {
                guarantees.crossed(row);
            } else {
                guarantees.acknowledged(row);
            }
        }));
        return unchanged.size() == acknowledged.size() || sabotage == Sabotage.NO_FENCE;
    }

    @Override
    public boolean markStarted(List<Row> started, String node) {
        List<Row> unchanged = started.stream().filter(this::isUnchanged).toList();
        for (Row row : unchanged) {
            update(row, row.lane(), row.revision(), row.attempts(), row.dueAt(), row.lastException(), node);
        }
        return unchanged.size() == started.size();
    }

    @Override
    public boolean postpone(Row row, Failure failure, long dueAt) {
        boolean unchanged = isUnchanged(row);
        if (unchanged) {
            guarantees.spentAttempt(row, failure);
            long lane = Lanes.isOrdered(row.lane()) ? row.lane() : Lanes.parkedUntil(dueAt);
            update(row, lane, row.revision() + 1, row.attempts() + 1, dueAt, failure.exception(), null);
        }
        return unchanged;
    }

    @Override
    public boolean holdEvent(Row row, long dueAt) {
        boolean unchanged = isUnchanged(row);
        if (unchanged) {
            long lane = Lanes.isOrdered(row.lane()) ? row.lane() : Lanes.parkedUntil(dueAt);
            update(row, lane, row.revision() + 1, row.attempts(), dueAt, row.lastException(), null);
        }
        return unchanged;
    }

    @Override
    public boolean deadLetter(Row row, Failure failure, DeadLetter.Reason reason) {
        boolean unchanged = isUnchanged(row);
        if (unchanged) {
            guarantees.spentAttempt(row, failure);
            change(row, () -> giveUp(row.id()));
        }
        return unchanged;
    }

    @Override
    public Promotion promote(String queue, long now, int limit) {
        List<Stored> parked =
                in(queue).filter(stored -> stored.lane() < Lanes.UNORDERED).toList();
        List<Row> due = parked.stream()
                .map(Stored::row)
                .filter(row -> row.dueAt() <= now && !locked.contains(row.id()))
                .toList();
        for (Row row : due) {
            rows.remove(row.id());
            var moved = new Row(
                    ++lastId, 0, row.attempts(), 0, row.lastException(), null, row.envelope(), row.size(), row.body());
            rows.put(moved.id(), new Stored(moved.lane(), moved));
        }
        return new Promotion(
                due.size(),
                parked.stream()
                        .mapToLong(stored -> stored.row().dueAt())
                        .filter(at -> at > now)
                        .min()
                        .orElse(Long.MAX_VALUE));
    }

    @Override
    public BooleanSupplier markTransaction() {
        return () -> true;
    }

    @Override
    public void hold(String queue, long until) {
        holds.merge(queue, until, Math::max);
    }

    @Override
    public Set<HandlerPlacement> placements() {
        return rows.values().stream()
                .map(Stored::row)
                .map(row -> new HandlerPlacement(
                        row.envelope().handler(),
                        row.queue(),
                        row.lane() == Lanes.FIFO ? Ordering.FIFO : Ordering.PER_KEY))
                .collect(Collectors.toSet());
    }

    @Override
    public boolean hasEarlier(String queue, long lane, Set<String> handlers, long id) {
        return in(queue)
                .anyMatch(stored -> stored.lane() == lane
                        && stored.row().id() < id
                        && handlers.contains(stored.row().envelope().handler()));
    }

    private boolean isUnchanged(Row row) {
        if (locked.contains(row.id())) {
            throw new StoreException(StoreException.Kind.CONTENDED, "The row is locked", null);
        }
        boolean setAside = current != null && current.setAside.contains(row.id());
        return !setAside
                && find(row)
                        .filter(stored -> stored.revision() == row.revision())
                        .isPresent();
    }

    private Optional<Row> find(Row row) {
        return Optional.ofNullable(rows.get(row.id()))
                .map(Stored::row)
                .filter(stored -> sabotage == Sabotage.ROWS_KNOWN_BY_ID_ALONE
                        || stored.envelope().deliveryId().equals(row.envelope().deliveryId()));
    }

    private void update(
            Row row, long lane, int revision, int attempts, long dueAt, String exception, String startedBy) {
        Body body = rows.get(row.id()).row().body();
        var updated =
                new Row(row.id(), revision, attempts, dueAt, exception, startedBy, row.envelope(), row.size(), body);
        change(row, () -> rows.put(row.id(), new Stored(lane, updated)));
    }

    private void change(Row row, Runnable change) {
        if (current == null) {
            change.run();
        } else {
            locked.add(row.id());
            current.locks.add(row.id());
            current.changes.add(change);
        }
    }
}
