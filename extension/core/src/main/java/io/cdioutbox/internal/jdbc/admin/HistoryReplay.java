package io.cdioutbox.internal.jdbc.admin;

import static java.util.stream.Collectors.toCollection;

import io.cdioutbox.internal.jdbc.connection.Jdbc;
import io.cdioutbox.internal.jdbc.sql.Clause;
import io.cdioutbox.internal.jdbc.sql.ListSplitter;
import io.cdioutbox.internal.jdbc.sql.Sql;
import io.cdioutbox.internal.jdbc.table.DeliveryTable;
import io.cdioutbox.internal.jdbc.table.EndedRow;
import io.cdioutbox.internal.jdbc.table.EventColumns;
import io.cdioutbox.internal.jdbc.table.EventIdTable;
import io.cdioutbox.internal.jdbc.table.EventTables;
import io.cdioutbox.internal.store.Body;
import io.cdioutbox.internal.store.Envelope;
import io.cdioutbox.internal.store.name.NameMark;
import java.nio.ByteBuffer;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Stores delivered events for another handler, each once. One thread uses it, once.
 *
 * <p>Equal events that were fired in the same millisecond have one {@linkplain EventCopies#identity identity}. They are
 * numbered among the entries of each handler, so the second entry of one handler is the same event as the second of another.
 * An event is skipped if the target has that many rows of its own, or if there is a receipt for it. The receipt is
 * written with the new row, in the table of event ids, so of two calls that run at once only one stores the event.
 */
final class HistoryReplay {
    private static final String SELECT = EventColumns.SELECT + ", delivered_at FROM outbox_history WHERE ";
    private static final Sql LATEST = Sql.indexed("SELECT MAX(delivered_at) FROM outbox_history");
    private static final Clause LOCK = Clause.of("UPDATE outbox_history {BY_KEY} SET attempts = attempts");

    private final Jdbc jdbc;
    private final ReplayTarget target;
    private final BulkCommitter bulk;
    private final EventCopies copies;

    /** A time is dropped once the replay has passed it. */
    private final NavigableMap<Long, Millisecond> times = new TreeMap<>();

    // The times of firing up to which the target's own rows have been read.
    private long undeliveredUntil = Long.MIN_VALUE;
    private long deliveredUntil = Long.MIN_VALUE;

    HistoryReplay(Jdbc jdbc, ReplayTarget target, BulkCommitter bulk) {
        this.jdbc = jdbc;
        this.target = target;
        this.bulk = bulk;
        copies = new EventCopies(jdbc);
    }

    long run(Clause matching) {
        // An event that is delivered later may have a row for the target that the next lines do not find.
        Clause present =
                Clause.of("delivered_at + 0 <= ?", jdbc.numbers(LATEST).get(0)).and(matching);
        var order = new ReplayOrder<Missing>(jdbc, present);
        for (Clause where = present; ; ) {
            Sql sql = Sql.indexed(SELECT + where.text() + EventCopies.ORDER);
            List<Entry> page = jdbc.query(sql, Entry::read, where.values(), Clause.MAX_LIST);
            if (page.isEmpty()) {
                replay(order.release(Long.MAX_VALUE));
                return bulk.count();
            }
            loadOwn(page.stream().filter(this::isWanted).toList());
            page.forEach(entry -> add(entry, order));
            Entry last = page.get(page.size() - 1);
            replay(order.release(last.envelope().firedAt()));
            times.headMap(last.envelope().firedAt()).clear();
            where = present.and(EventCopies.after(last.event()));
        }
    }

    /** The target's copy of a named event may have been cancelled or replaced, which leaves no record. */
    private boolean isWanted(Entry entry) {
        return target.observes(entry.envelope().type()) && !NameMark.isOn(entry.envelope());
    }

    private void add(Entry entry, ReplayOrder<Missing> order) {
        Envelope envelope = entry.envelope();
        Optional<Body> body = isWanted(entry) ? copies.deliveredBody(entry.event()) : Optional.empty();
        if (body.isEmpty()) {
            order.add(envelope.deliveryId(), envelope, entry.deliveredAt(), null);
            return;
        }
        Millisecond time = at(envelope.firedAt());
        String identity = EventCopies.identity(envelope, body.get());
        int number = time.count(envelope.handler(), identity);
        String event = identity + '/' + number;
        boolean isNew = number > time.own.getOrDefault(identity, Set.of()).size() && time.events.add(event);
        order.add(event, envelope, entry.deliveredAt(), isNew ? new Missing(entry, event) : null);
    }

    /** Reads the target's own rows in the direction in which they move, so that each is seen at least once. */
    private void loadOwn(List<Entry> entries) {
        List<EventCopies> stores =
                Stream.concat(Stream.of(copies), target.otherStore().stream()).toList();
        NavigableSet<Long> firedAt =
                entries.stream().map(entry -> entry.envelope().firedAt()).collect(toCollection(TreeSet::new));
        for (long time : firedAt) {
            if (time > undeliveredUntil) {
                times.headMap(time).keySet().retainAll(firedAt);
                undeliveredUntil = Long.MAX_VALUE;
                for (EventCopies store : stores) {
                    undeliveredUntil =
                            Math.min(undeliveredUntil, store.undelivered(target.names(), time, this::addOwn));
                }
            }
        }
        NavigableSet<Long> unread = firedAt.tailSet(deliveredUntil, false);
        if (!unread.isEmpty()) {
            stores.forEach(store -> store.delivered(target.names(), unread, this::addOwn));
            deliveredUntil = unread.last();
        }
    }

    private void addOwn(EventCopies.Copy copy) {
        at(copy.firedAt())
                .own
                .computeIfAbsent(copy.identity(), unused -> new HashSet<>())
                .add(copy.deliveryId());
    }

    private Millisecond at(long firedAt) {
        return times.computeIfAbsent(firedAt, unused -> new Millisecond());
    }

    private void replay(List<Missing> events) {
        ListSplitter.splitBySize(events, missing -> missing.entry().event().size())
                .forEach(this::replayPart);
    }

    private void replayPart(List<Missing> events) {
        var replays = new ArrayList<Replay>();
        for (Missing event : events) {
            copies.deliveredBody(event.entry().event())
                    .ifPresent(body -> replays.add(new Replay(event.entry(), body, event.event())));
        }
        List<Replay> missing = withoutReceipt(replays);
        if (!missing.isEmpty()) {
            bulk.commit(() -> store(missing));
        }
    }

    /** A receipt may be under a name that the handler had at an earlier call. */
    private List<Replay> withoutReceipt(List<Replay> replays) {
        List<Replay> left = replays;
        for (String name : target.names()) {
            Set<ByteBuffer> found = EventIdTable.existing(
                    jdbc, left.stream().map(replay -> replay.receipt(name)).toList());
            left = left.stream()
                    .filter(replay -> !found.contains(ByteBuffer.wrap(replay.receipt(name))))
                    .toList();
        }
        return left;
    }

    /** The lock keeps an erasure from passing between the read and the insert, which would bring the event back. */
    private List<Replay> store(List<Replay> replays) {
        Function<List<Replay>, Clause> where = some -> EndedRow.same(
                "delivered_at",
                some.stream().map(replay -> replay.entry().key()).toList());
        List<Replay> locked = jdbc.dialect().changeEach(jdbc, LOCK, replays, where, replay -> replay.entry()
                .key()
                .deliveryId());
        String name = target.names().get(0);
        long time = target.receiptTime();
        List<Replay> claimed = locked.stream()
                .filter(replay -> EventIdTable.claim(jdbc, replay.receipt(name), time))
                .toList();
        jdbc.insertAll(
                EventTables.DELIVERY,
                claimed,
                replay -> DeliveryTable.values(target.rowFor(replay.entry().envelope(), replay.body())));
        return claimed;
    }

    private record Entry(EventColumns event, long deliveredAt) {
        static Entry read(ResultSet row) throws SQLException {
            return new Entry(EventColumns.read(row), row.getLong(EventColumns.NEXT));
        }

        Envelope envelope() {
            return event.envelope();
        }

        EndedRow key() {
            return new EndedRow(deliveredAt, envelope().deliveryId());
        }
    }

    /** An event of which the target has no row. It may be held back for long, so a large body is read again later. */
    private record Missing(Entry entry, String event) {}

    /** {@code event} is an identity and a number. */
    private record Replay(Entry entry, Body body, String event) {
        byte[] receipt(String handler) {
            return EventIdTable.hashOfReceipt(event + '/' + handler);
        }
    }

    /** The events that were fired at one time. */
    private static final class Millisecond {
        /** The delivery ids of the target's own rows, by identity. */
        final Map<String, Set<String>> own = new HashMap<>();

        /** The identities and numbers of the events that were found missing. */
        final Set<String> events = new HashSet<>();

        private final Map<List<String>, Integer> entriesByHandlerAndIdentity = new HashMap<>();

        /** Counts an entry, and returns its number. */
        int count(String handler, String identity) {
            return entriesByHandlerAndIdentity.merge(List.of(handler, identity), 1, Integer::sum);
        }
    }
}
