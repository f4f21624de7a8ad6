package io.cdioutbox.internal.settings;

import java.util.Collection;
import java.util.Comparator;
import java.util.stream.IntStream;

/** Finds the name that someone probably meant. */
public final class Spelling {
    private Spelling() {}

    /** A sentence that gives the nearest of the names, after a space. It is empty if there are none. */
    public static String suggestion(String mistyped, Collection<String> names) {
        return names.stream()
                .sorted()
                .min(Comparator.comparingInt(name -> distance(mistyped, name) - bonus(mistyped, name)))
                .map(nearest -> " The nearest name is \"" + nearest + "\".")
                .orElse("");
    }

    /** A default name is long, and people give only a part of it. The rest does not count against it. */
    private static int bonus(String mistyped, String name) {
        return name.contains(mistyped) ? name.length() - mistyped.length() : 0;
    }

    /** Levenshtein's edit distance. */
    static int distance(String a, String b) {
        int[] row = IntStream.rangeClosed(0, b.length()).toArray();
        for (int i = 1; i <= a.length(); i++) {
            int diagonal = row[0];
            row[0] = i;
            for (int j = 1; j <= b.length(); j++) {
                int replace = diagonal + (a.charAt(i - 1) == b.charAt(j - 1) ? 0 : 1);
                diagonal = row[j];
                row[j] = Math.min(replace, Math.min(row[j], row[j - 1]) + 1);
            }
        }
        return row[b.length()];
    }
}
