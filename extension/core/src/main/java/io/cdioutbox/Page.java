package io.cdioutbox;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One page of an {@link Outbox.Selection}. It may be shorter than requested without being the last.
 *
 * @param next the cursor of the next page, or null if this is the last
 * @param <T> the type of the entries
 */
@ProvidedByOutbox
public record Page<T>(List<T> items, @Nullable String next) {

    /** The most entries on a page. */
    public static final int MAX_SIZE = 1000;

    /** The order of the entries. */
    public enum Sort {
        /** The earliest fired first. */
        OLDEST,
        /** The latest fired first. */
        NEWEST,
        /** The highest number of attempts first. */
        MOST_ATTEMPTS
    }
}
