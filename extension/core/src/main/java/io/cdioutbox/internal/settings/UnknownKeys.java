package io.cdioutbox.internal.settings;

import static io.cdioutbox.internal.settings.Spelling.distance;

import io.cdioutbox.spi.AddOn;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * Finds keys that were meant for the outbox and would have no effect. In the application's own sources, every unknown
 * {@code outbox.} key is a problem. In a shared source, only a near miss is. System properties, the environment and the
 * server's sources also hold other applications' keys, and the {@code OUTBOX_PORT} that Kubernetes sets for a service
 * of that name.
 */
final class UnknownKeys {

    private static final Pattern OURS = Pattern.compile("(?i)\\W*outbox\\.");
    private static final Pattern PUNCTUATION = Pattern.compile("[^\\p{L}\\p{N}]");
    private static final int LETTERS_PER_TYPO = 8;

    private final Set<String> valid;
    private final Set<String> queues;
    private final Predicate<String> checked;

    /** A key is reported only if {@code checked} accepts it, or it is a near miss of a key that it accepts. */
    UnknownKeys(Set<String> valid, Set<String> queues, Predicate<String> checked) {
        this.checked = checked;
        this.valid = valid;
        this.queues = new TreeSet<>(queues);
    }

    List<String> in(Source source) {
        var known =
                valid.stream().flatMap(key -> source.spellings(key).stream()).collect(Collectors.toSet());
        return source.keys().stream()
                .map(Source::withoutProfile)
                .filter(key -> !known.contains(key))
                .sorted()
                .flatMap(key -> problem(key, source).map(text -> key + " in " + source.name() + ": " + text).stream())
                .toList();
    }

    private Optional<String> problem(String key, Source source) {
        var letters = letters(key);
        boolean ours = !source.shared() && OURS.matcher(key).lookingAt();
        if (!ours && !resemblesOurs(letters, source)) {
            return Optional.empty();
        }
        var nearest = nearest(letters, valid).orElseThrow();
        // The application names its queues and stores, so a name that differs by a letter may be just another name.
        int typos = letters.matches("outbox(queue|store).*") ? 0 : letters.length() / LETTERS_PER_TYPO;
        boolean nearMiss = distance(letters, letters(nearest)) <= typos;
        boolean reported = nearMiss ? checked.test(key) || checked.test(nearest) : ours && checked.test(key);
        if (!reported) {
            return Optional.empty();
        }
        if (!nearMiss && mayBelongToAddOn(key)) {
            return Optional.of("there is no such setting. If it belongs to an add-on, that add-on's jar is missing, or"
                    + " lacks the file META-INF/services/" + AddOn.class.getName() + ".");
        }
        Optional<String> ofQueue = nearMiss ? Optional.empty() : nearest(letters, sameSettingOfQueues(key));
        var meant = ofQueue.orElse(nearest);
        var spelled = source.kind() == Source.Kind.ENVIRONMENT ? Source.asVariable(meant) : meant;
        return Optional.of(reason(key, ofQueue.isPresent()) + "The nearest valid key is " + spelled + ".");
    }

    private static Optional<String> nearest(String letters, Collection<String> keys) {
        return keys.stream().min(Comparator.comparingInt(candidate -> distance(letters, letters(candidate))));
    }

    /** The valid keys that differ from this one only in their queue, which it may lack. */
    private List<String> sameSettingOfQueues(String key) {
        String setting = key.replaceFirst("^outbox\\.(queue\\.[^.]*\\.)?", "");
        List<String> settings = key.startsWith(CoreSettings.QUEUE_PREFIX)
                ? List.of(setting, key.substring(key.lastIndexOf('.') + 1))
                : List.of(setting);
        return queues.stream()
                .flatMap(queue -> settings.stream().map(name -> CoreSettings.QUEUE_PREFIX + queue + "." + name))
                .filter(valid::contains)
                .toList();
    }

    /** Avoids the search for a nearest key for the server's many unrelated keys. */
    private static boolean resemblesOurs(String letters, Source source) {
        var start = letters.substring(0, Math.min(letters.length(), "outbox".length()));
        return distance(start, "outbox") <= (source.shared() ? 0 : 2);
    }

    private String reason(String key, boolean queuesHaveIt) {
        if (key.startsWith(CoreSettings.STORE_PREFIX)) {
            return "a store has the settings datasource, schema, table-prefix and dialect, and needs the first. ";
        }
        if (!key.startsWith(CoreSettings.QUEUE_PREFIX)) {
            return queuesHaveIt ? "only a queue has this setting. " : "there is no such setting. ";
        }
        return queues.stream().anyMatch(queue -> key.startsWith(CoreSettings.QUEUE_PREFIX + queue + "."))
                ? "a queue has no such setting. "
                : "no handler has such a queue. The queues are " + queues + ". ";
    }

    /** True for a key like {@code outbox.<name>.<setting>}, if no valid key has that name. */
    private boolean mayBelongToAddOn(String key) {
        String prefix = DeclaredSettings.prefixOf(key);
        return !Set.of(CoreSettings.QUEUE_PREFIX, CoreSettings.STORE_PREFIX).contains(prefix)
                && valid.stream().noneMatch(other -> other.startsWith(prefix));
    }

    private static String letters(String key) {
        return PUNCTUATION.matcher(key.toLowerCase(Locale.ROOT)).replaceAll("");
    }
}
