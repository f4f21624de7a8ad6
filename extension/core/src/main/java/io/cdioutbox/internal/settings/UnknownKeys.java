package io.cdioutbox.internal.settings;

import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Finds keys that were meant for the outbox and would have no effect. In the application's own sources that is every
 * unknown {@code outbox.} key. System properties, the environment and the server's sources also hold other applications' queues, and the
 * {@code OUTBOX_PORT} that Kubernetes sets for a service of that name, so only a near miss counts there.
 */
final class UnknownKeys {

    private static final Pattern PROFILE = Pattern.compile("^%[^.]+\\.");
    private static final Pattern OURS = Pattern.compile("(?i)\\W*outbox\\.");
    private static final Pattern PUNCTUATION = Pattern.compile("[^\\p{L}\\p{N}]");
    private static final int LETTERS_PER_TYPO = 8;

    private final List<String> valid;
    private final Set<String> queues;

    UnknownKeys(List<String> valid, Set<String> queues) {
        this.valid = valid;
        this.queues = new TreeSet<>(queues);
    }

    List<String> in(Source source) {
        var known =
                valid.stream().flatMap(key -> source.spellings(key).stream()).collect(Collectors.toSet());
        return source.keys().stream()
                .map(key -> PROFILE.matcher(key).replaceFirst(""))
                .filter(key -> !known.contains(key))
                .sorted()
                .flatMap(key -> complaint(key, source).map(text -> key + " in " + source.name() + ": " + text).stream())
                .toList();
    }

    private Optional<String> complaint(String key, Source source) {
        var letters = letters(key);
        boolean ours = !source.shared() && OURS.matcher(key).lookingAt();
        if (!ours && !resemblesOurs(letters, source)) {
            return Optional.empty();
        }
        var nearest = valid.stream()
                .min(Comparator.comparingInt(candidate -> distance(letters, letters(candidate))))
                .orElseThrow();
        int typos = letters.startsWith("outboxqueue") ? 0 : letters.length() / LETTERS_PER_TYPO;
        if (!ours && distance(letters, letters(nearest)) > typos) {
            return Optional.empty();
        }
        var spelled = source.kind() == Source.Kind.ENVIRONMENT ? Source.asVariable(nearest) : nearest;
        var suggestion = "The nearest valid key is " + spelled + ".";
        return Optional.of(unknownQueue(key).orElse("there is no such setting. ") + suggestion);
    }

    /** Spares the server's many other keys the search for a nearest one. */
    private static boolean resemblesOurs(String letters, Source source) {
        var start = letters.substring(0, Math.min(letters.length(), "outbox".length()));
        return distance(start, "outbox") <= (source.shared() ? 0 : 2);
    }

    private Optional<String> unknownQueue(String key) {
        if (!key.startsWith(Setting.QUEUE_PREFIX)) {
            return Optional.empty();
        }
        if (queues.stream().anyMatch(queue -> key.startsWith(Setting.QUEUE_PREFIX + queue + "."))) {
            return Optional.of("a queue has no such setting. ");
        }
        return Optional.of("no handler has such a queue. The queues are " + queues + ". ");
    }

    private static String letters(String key) {
        return PUNCTUATION.matcher(key.toLowerCase(Locale.ROOT)).replaceAll("");
    }

    /** Levenshtein's edit distance. */
    private static int distance(String a, String b) {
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
