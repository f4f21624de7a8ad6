package io.cdioutbox.internal.jdbc.admin;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Comparator.comparingLong;

import io.cdioutbox.Page;
import io.cdioutbox.internal.jdbc.sql.Clause;
import io.cdioutbox.internal.jdbc.table.EventColumns;
import io.cdioutbox.internal.store.Envelope;
import java.util.Base64;
import java.util.Comparator;
import java.util.List;
import java.util.zip.CRC32;

/**
 * A position in a sorted list, made of values that a row keeps when it gets a new id. Only the attempts can change, and
 * that moves the row towards the start of the list.
 */
record PageCursor(Page.Sort sort, int attempts, long firedAt, String deliveryId) {

    static PageCursor at(Page.Sort sort, int attempts, EventColumns event) {
        Envelope envelope = event.envelope();
        return new PageCursor(sort, attempts, envelope.firedAt(), envelope.deliveryId());
    }

    static String orderBy(Page.Sort sort) {
        return switch (sort) {
            case OLDEST -> " ORDER BY fired_at, {ID_ORDER}";
            case NEWEST -> " ORDER BY fired_at DESC, {ID_ORDER} DESC";
            case MOST_ATTEMPTS -> " ORDER BY attempts DESC, fired_at, {ID_ORDER}";
        };
    }

    /** The order of {@link #orderBy}. */
    static Comparator<PageCursor> order(Page.Sort sort) {
        Comparator<PageCursor> oldest = comparingLong(PageCursor::firedAt).thenComparing(PageCursor::deliveryId);
        return switch (sort) {
            case OLDEST -> oldest;
            case NEWEST -> oldest.reversed();
            case MOST_ATTEMPTS -> comparingLong(PageCursor::attempts).reversed().thenComparing(oldest);
        };
    }

    static PageCursor parse(String text, Page.Sort sort) {
        try {
            String[] parts = new String(Base64.getUrlDecoder().decode(text), UTF_8).split(" ", 4);
            var cursor = new PageCursor(sort, Integer.parseInt(parts[1]), Long.parseLong(parts[2]), parts[3]);
            if (cursor.text().equals(text)) {
                return cursor;
            }
        } catch (IllegalArgumentException | IndexOutOfBoundsException e) {
            // It is refused below, as is one with a wrong checksum.
        }
        throw new IllegalArgumentException(
                "The cursor is damaged, or belongs to another sort order. Start again from the first page.");
    }

    /** The condition for the rows after this position, with a bound at which an index scan can start. */
    Clause following() {
        String later = "(fired_at >= ? AND (fired_at > ? OR delivery_id > ?))";
        List<?> values = List.of(firedAt, firedAt, deliveryId);
        return switch (sort) {
            case OLDEST -> Clause.of(later, values);
            case NEWEST -> Clause.of(later.replace('>', '<'), values);
            case MOST_ATTEMPTS ->
                Clause.of("(attempts < ? OR attempts = ? AND " + later + ")", attempts, attempts, values);
        };
    }

    String text() {
        String position = attempts + " " + firedAt + " " + deliveryId;
        var checksum = new CRC32();
        checksum.update((sort.name() + position).getBytes(UTF_8));
        return Base64.getUrlEncoder()
                .withoutPadding()
                .encodeToString((checksum.getValue() + " " + position).getBytes(UTF_8));
    }
}
