package io.cdioutbox.internal.jdbc.admin;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Comparator.comparingLong;

import io.cdioutbox.Page;
import io.cdioutbox.internal.jdbc.sql.Clause;
import java.util.Base64;
import java.util.Comparator;
import java.util.zip.CRC32;

/** A place in a sorted list, by values that a row keeps when it gets a new id. Its attempts only ever move it up. */
public record PageCursor(Page.Sort sort, int attempts, long firedAt, String deliveryId) {

    public static String orderBy(Page.Sort sort) {
        return switch (sort) {
            case OLDEST -> " ORDER BY fired_at, {ID_ORDER}";
            case NEWEST -> " ORDER BY fired_at DESC, {ID_ORDER} DESC";
            case MOST_ATTEMPTS -> " ORDER BY attempts DESC, fired_at, {ID_ORDER}";
        };
    }

    /** The order of {@link #orderBy}. */
    public static Comparator<PageCursor> order(Page.Sort sort) {
        Comparator<PageCursor> oldest = comparingLong(PageCursor::firedAt).thenComparing(PageCursor::deliveryId);
        return switch (sort) {
            case OLDEST -> oldest;
            case NEWEST -> oldest.reversed();
            case MOST_ATTEMPTS -> comparingLong(PageCursor::attempts).reversed().thenComparing(oldest);
        };
    }

    public static PageCursor parse(String text, Page.Sort sort) {
        try {
            String[] parts = new String(Base64.getUrlDecoder().decode(text), UTF_8).split(" ", 4);
            var cursor = new PageCursor(sort, Integer.parseInt(parts[1]), Long.parseLong(parts[2]), parts[3]);
            if (cursor.text().equals(text)) {
                return cursor;
            }
        } catch (IllegalArgumentException | IndexOutOfBoundsException e) {
            throw damaged();
        }
        throw damaged();
    }

    /** The condition for the rows after this place, with a bound at which an index can start. */
    public Clause following() {
        String later = "(fired_at >= ? AND (fired_at > ? OR delivery_id > ?))";
        return switch (sort) {
            case OLDEST -> Clause.of(later, firedAt, firedAt, deliveryId);
            case NEWEST -> Clause.of(later.replace('>', '<'), firedAt, firedAt, deliveryId);
            case MOST_ATTEMPTS ->
                Clause.of(
                        "(attempts < ? OR attempts = ? AND " + later + ")",
                        attempts,
                        attempts,
                        firedAt,
                        firedAt,
                        deliveryId);
        };
    }

    public String text() {
        String place = attempts + " " + firedAt + " " + deliveryId;
        var checksum = new CRC32();
        checksum.update((sort.name() + place).getBytes(UTF_8));
        return Base64.getUrlEncoder()
                .withoutPadding()
                .encodeToString((checksum.getValue() + " " + place).getBytes(UTF_8));
    }

    private static IllegalArgumentException damaged() {
        return new IllegalArgumentException(
                "The cursor is damaged, or belongs to another sort order. Start again from the first page.");
    }
}
