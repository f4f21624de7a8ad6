package io.cdioutbox;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A part of a list. It may be shorter than was asked for, when payloads are large.
 *
 * @param items the entries
 * @param next the cursor of the following page, or null on the last
 * @param <T> the type of the entries
 */
@ProvidedByOutbox
public record Page<T>(List<T> items, @Nullable String next) {

    /** The most entries on a page. */
    public static final int MAX_SIZE = 1000;

    /** The order of a list. */
    public enum Sort {
        /** By the time of firing. */
        OLDEST,
        /** By the time of firing, backwards. */
        NEWEST,
        /** By the number of attempts, backwards. */
        MOST_ATTEMPTS
    }
}
