package io.cdioutbox.internal.jdbc.admin;

import static java.util.stream.Collectors.joining;

import io.cdioutbox.Page;
import io.cdioutbox.internal.jdbc.connection.Jdbc;
import io.cdioutbox.internal.jdbc.sql.Clause;
import io.cdioutbox.internal.jdbc.sql.Sql;
import io.cdioutbox.internal.jdbc.table.EventColumns;
import io.cdioutbox.internal.jdbc.table.EventIdTable;
import io.cdioutbox.internal.store.Body;
import io.cdioutbox.internal.store.Envelope;
import io.cdioutbox.internal.store.GivenKey;
import io.cdioutbox.internal.store.Lanes;
import java.util.Base64;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * Recognizes the copies of one event. No column links the rows that an event has for its handlers. So two rows are taken
 * for one event if they were fired in the same millisecond, with the same type, context, payload and given key.
 */
public final class EventCopies {
    static final String ORDER = " ORDER BY fired_at, {ID_ORDER} {LIMIT}";
    private static final int PAGE = 10_000;

    private final Jdbc jdbc;

    public EventCopies(Jdbc jdbc) {
        this.jdbc = jdbc;
    }

    /** One handler's row of an event. */
    record Copy(String identity, long firedAt, String deliveryId) {}

    /** What the copies of an event have in common, as a hash. Receipts are made of it, so it is part of the stored format. */
    static String identity(Envelope envelope, Body body) {
        String all = Stream.of(
                        envelope.firedAt(),
                        envelope.type(),
                        envelope.version(),
                        envelope.occurredAt(),
                        envelope.context(),
                        GivenKey.isOn(envelope) ? body.key() : "")
                .map(String::valueOf)
                .collect(joining(" "));
        return Base64.getEncoder().encodeToString(EventIdTable.hash(all, body.payload()));
    }

    /**
     * Passes on about a page of the waiting events and dead letters that were fired for a handler, from a time on. Returns
     * the time up to which it has passed on all. Each page reads both tables at once, in an order that a row keeps. So a
     * row is missed only if it has been delivered.
     */
    long undelivered(List<String> handler, long firedSince, Consumer<Copy> found) {
        Clause wanted = Clause.in("handler", handler)
                .and(Clause.of("fired_at >= ?", firedSince))
                .and(TextSearch.hasHeader(jdbc.dialect(), ReplayTarget.HEADER, "true")
                        .negated());
        String columns = EventColumns.NAMES;
        for (Clause where = wanted; ; ) {
            Sql sql = Sql.scanning(
                    "%s FROM (SELECT %s FROM outbox_delivery WHERE %s UNION ALL SELECT %s FROM outbox_dead_letter WHERE %s) e%s"
                            .formatted(EventColumns.SELECT, columns, where.text(), columns, where.text(), ORDER));
            List<EventColumns> page = jdbc.query(sql, EventColumns::read, where.values(), where.values(), PAGE);
            page.forEach(event -> report(event, undeliveredBody(event), found));
            if (page.size() < PAGE) {
                return Long.MAX_VALUE;
            }
            EventColumns last = page.get(PAGE - 1);
            if (last.envelope().firedAt() > firedSince) {
                return last.envelope().firedAt() - 1;
            }
            where = wanted.and(after(last));
        }
    }

    /** As {@link #undelivered}, for the handler's history entries that were fired at these times. */
    void delivered(List<String> handler, Collection<Long> firedAt, Consumer<Copy> found) {
        Clause where = Clause.in("fired_at", firedAt).and(Clause.in("handler", handler));
        Sql sql = Sql.indexed(EventColumns.SELECT + " FROM outbox_history WHERE " + where.text());
        jdbc.query(sql, EventColumns::read, where.values())
                .forEach(event -> report(event, deliveredBody(event), found));
    }

    /** Empty if the body is large, and its entry has been deleted since it was read. */
    Optional<Body> deliveredBody(EventColumns event) {
        Sql sql = Sql.indexed(EventColumns.SELECT_BODY + " FROM outbox_history WHERE delivery_id = ?");
        return event.bodyOr(
                () -> jdbc.first(sql, EventColumns::readBody, event.envelope().deliveryId()));
    }

    /** The condition for the rows that follow this one in {@link #ORDER}. */
    static Clause after(EventColumns event) {
        return PageCursor.at(Page.Sort.OLDEST, 0, event).following();
    }

    private Optional<Body> undeliveredBody(EventColumns event) {
        Sql sql = Sql.scanning("""
                %1$s FROM outbox_delivery WHERE queue = ? AND (lane = ? OR lane < ?) AND delivery_id = ?
                UNION ALL %1$s FROM outbox_dead_letter WHERE delivery_id = ?""".formatted(EventColumns.SELECT_BODY));
        Envelope row = event.envelope();
        return event.bodyOr(() -> jdbc.first(
                sql,
                EventColumns::readBody,
                row.queue(),
                row.homeLane(),
                Lanes.UNORDERED,
                row.deliveryId(),
                row.deliveryId()));
    }

    private static void report(EventColumns event, Optional<Body> body, Consumer<Copy> found) {
        body.ifPresent(loaded -> found.accept(new Copy(
                identity(event.envelope(), loaded),
                event.envelope().firedAt(),
                event.envelope().deliveryId())));
    }
}
