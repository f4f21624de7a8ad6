package io.cdioutbox.internal.jdbc.admin;

import static java.util.stream.Collectors.joining;

import io.cdioutbox.Outbox;
import io.cdioutbox.Page;
import io.cdioutbox.internal.jdbc.connection.Jdbc;
import io.cdioutbox.internal.jdbc.sql.Clause;
import io.cdioutbox.internal.jdbc.sql.Sql;
import io.cdioutbox.internal.jdbc.sql.SqlRunner;
import io.cdioutbox.internal.jdbc.sql.Table;
import io.cdioutbox.internal.jdbc.table.EventColumns;
import io.cdioutbox.internal.store.Body;
import io.cdioutbox.internal.store.Envelope;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Counts and pages the events of one table. */
abstract class PagedSelection<T> implements Outbox.Selection<T> {
    private static final long MAX_PAGE_CHARACTERS = 16 << 20;

    final Jdbc jdbc;
    private final String table;
    private final String select;
    private final List<String> key;

    /** {@code key} names the columns of a unique index. */
    PagedSelection(Jdbc jdbc, Table table, String select, List<String> key) {
        this.jdbc = jdbc;
        this.table = table.name();
        this.select = select;
        this.key = key;
    }

    /** The selection as it is at this moment. */
    abstract View<T> view();

    /** Applies the conditions that SQL cannot test. The result needs to match only the first {@code limit} rows. */
    Clause narrowed(Clause where, Page.Sort sort, int limit) {
        return where;
    }

    @Override
    public long count() {
        Clause where = view().where();
        Sql sql = Sql.scanning("SELECT COUNT(*) FROM " + table + " WHERE " + where.text());
        return jdbc.numbers(sql, where.values()).get(0);
    }

    @Override
    public final Page<T> page(Page.Sort sort, int size, @Nullable String cursor) {
        return page(select, sort, size, cursor);
    }

    @Override
    public final Page<T> pageWithoutPayloads(Page.Sort sort, int size, @Nullable String cursor) {
        return page(EventColumns.withoutPayload(select), sort, size, cursor);
    }

    private Page<T> page(String columns, Page.Sort sort, int size, @Nullable String cursor) {
        if (size < 1) {
            throw new IllegalArgumentException("A page's size must be at least 1, but is " + size + ".");
        }
        int limit = Math.min(size, Page.MAX_SIZE);
        View<T> view = view();
        Clause where = cursor == null
                ? view.where()
                : view.where().and(PageCursor.parse(cursor, sort).following());
        Clause first = narrowed(where, sort, limit + 1);
        List<Entry<T>> entries = jdbc.query(firstRows(columns, first, sort), view.reader(), first.values(), limit + 1);

        var items = new ArrayList<T>();
        int taken = 0;
        long characters = 0;
        for (Entry<T> entry : entries) {
            characters += entry.event().size();
            if (taken == limit || (taken > 0 && characters > MAX_PAGE_CHARACTERS)) {
                Entry<T> last = entries.get(taken - 1);
                String next = PageCursor.at(sort, last.attempts(), last.event()).text();
                return new Page<>(List.copyOf(items), next);
            }
            entry.body().get().map(entry.item()).ifPresent(items::add);
            taken++;
        }
        return new Page<>(List.copyOf(items), null);
    }

    final Entry<T> entry(EventColumns event, int attempts, Function<Body, T> item) {
        return new Entry<>(event, attempts, () -> bodyOf(event), item);
    }

    /** Finds a body by its delivery id, which a row keeps when it moves. */
    final Optional<Body> bodyOf(EventColumns event) {
        Sql sql = Sql.scanning(EventColumns.SELECT_BODY + " FROM " + table + " WHERE queue = ? AND delivery_id = ?");
        Envelope envelope = event.envelope();
        return event.bodyOr(() -> jdbc.first(sql, EventColumns::readBody, envelope.queue(), envelope.deliveryId()));
    }

    /**
     * Most sort orders have no index. So the query sorts only the key columns, and joins the first keys to their rows.
     */
    private Sql firstRows(String columns, Clause where, Page.Sort sort) {
        String keys = key.stream().map(column -> column + " AS k_" + column).collect(joining(", "));
        String same = key.stream().map(column -> column + " = k_" + column).collect(joining(" AND "));
        String order = PageCursor.orderBy(sort);
        return Sql.scanning("%s FROM (SELECT %s FROM %s WHERE %s%s {LIMIT}) k JOIN %s ON %s%s"
                .formatted(columns, keys, table, where.text(), order, table, same, order));
    }

    /** The rows that belong to a selection, and how to read one. */
    record View<T>(Clause where, SqlRunner.RowReader<Entry<T>> reader) {}

    /**
     * A row of a page.
     *
     * @param body fetches a large body, and is empty if the row has been deleted since it was read
     */
    record Entry<T>(EventColumns event, int attempts, Supplier<Optional<Body>> body, Function<Body, T> item) {}
}
