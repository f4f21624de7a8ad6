package io.cdioutbox.internal.jdbc.table;

import io.cdioutbox.Failure;
import io.cdioutbox.StoredEvent;
import io.cdioutbox.internal.jdbc.sql.StoredText;
import io.cdioutbox.internal.store.Body;
import io.cdioutbox.internal.store.Envelope;
import io.cdioutbox.internal.store.Headers;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The values of the columns that all {@link EventTables} share. They come first in each insert and each result.
 *
 * @param size the {@link Body#size()}
 * @param body null if it is larger than {@link Body#INLINE_SIZE}
 */
public record EventColumns(
        Envelope envelope, int size, @Nullable Body body) {

    private static final String ENVELOPE = "delivery_id, queue, handler, home_lane, event_type, type_version, fired_at,"
            + " occurred_at, context_headers, trace_headers, ";
    public static final String NAMES = ENVELOPE + "body_size, event_key, payload";

    private static final String SMALL_BODY = "body_size,"
            + " CASE WHEN body_size <= " + Body.INLINE_SIZE + " THEN event_key END,"
            + " CASE WHEN body_size <= " + Body.INLINE_SIZE + " THEN payload END";

    /** The start of a query whose rows {@link #read} understands. */
    public static final String SELECT = "SELECT " + ENVELOPE + SMALL_BODY;

    /** The index of the first column after these. */
    public static final int NEXT = 14;

    /** The start of a query whose rows {@link #readBody} understands. */
    public static final String SELECT_BODY = "SELECT event_key, payload";

    /** Makes a query that starts with {@link #SELECT} give each body as its key and an empty payload. */
    public static String withoutPayload(String select) {
        return select.replace(SMALL_BODY, "0, event_key, NULL");
    }

    /** The values of a row to insert. {@code own} has those of the table's own columns. */
    public static List<@Nullable Object> values(
            Envelope envelope, Body body, @Nullable Failure failure, Object... own) {
        Instant occurredAt = envelope.occurredAt();
        var values = new ArrayList<@Nullable Object>(NEXT + own.length + 2);
        Collections.addAll(
                values,
                envelope.deliveryId(),
                envelope.queue(),
                envelope.handler(),
                envelope.homeLane(),
                envelope.type(),
                envelope.version(),
                envelope.firedAt(),
                occurredAt == null ? null : occurredAt.toString(),
                envelope.context().isEmpty() ? null : envelope.context(),
                envelope.trace().isEmpty() ? null : envelope.trace(),
                body.size(),
                body.key(),
                body.payload());
        Collections.addAll(values, own);
        values.add(failure == null ? null : failure.exception());
        values.add(failure == null ? null : failure.trace());
        return values;
    }

    public static EventColumns read(ResultSet row) throws SQLException {
        String occurredAt = row.getString(8);
        var envelope = new Envelope(
                StoredText.read(row, 1),
                StoredText.read(row, 2),
                StoredText.read(row, 3),
                row.getLong(4),
                StoredText.read(row, 5),
                row.getInt(6),
                row.getLong(7),
                occurredAt == null ? null : Instant.parse(occurredAt),
                StoredText.read(row, 9),
                StoredText.read(row, 10));
        int size = row.getInt(11);
        return new EventColumns(envelope, size, size <= Body.INLINE_SIZE ? readBody(row, 12) : null);
    }

    public static Body readBody(ResultSet row) throws SQLException {
        return readBody(row, 1);
    }

    /** Reads {@code last_exception} and the {@code last_trace} that follows it. */
    public static @Nullable Failure readFailure(ResultSet row, int column) throws SQLException {
        String exception = StoredText.readNullable(row, column);
        return exception == null ? null : new Failure(exception, StoredText.read(row, column + 1));
    }

    /** Returns the body, which {@code loader} fetches if it was too large to be read with the row. */
    public Optional<Body> bodyOr(Supplier<Optional<Body>> loader) {
        return body == null ? loader.get() : Optional.of(body);
    }

    public StoredEvent toStoredEvent(Body fullBody) {
        return new StoredEvent(
                envelope.deliveryId(),
                envelope.queue(),
                envelope.handler(),
                envelope.type(),
                envelope.version(),
                fullBody.key(),
                Instant.ofEpochMilli(envelope.firedAt()),
                Headers.read(envelope.context(), envelope.trace()),
                fullBody.payload());
    }

    private static Body readBody(ResultSet row, int column) throws SQLException {
        return new Body(StoredText.readNullable(row, column), StoredText.read(row, column + 1));
    }
}
