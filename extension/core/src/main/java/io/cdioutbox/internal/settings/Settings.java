package io.cdioutbox.internal.settings;

import static io.cdioutbox.internal.settings.Setting.INITIAL_DELAY;
import static io.cdioutbox.internal.settings.Setting.MAX_DELAY;

import io.cdioutbox.internal.platform.OptionalApi;
import io.cdioutbox.internal.settings.Source.Kind;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CopyOnWriteArrayList;

/** The settings as they stood at deployment. Each look-up parses anew, so callers keep what they use often. */
public final class Settings {

    private final Sources sources;
    private final List<String> unreadable = new CopyOnWriteArrayList<>();

    Settings(ClassLoader application, List<Source> others) {
        var all = new ArrayList<>(others);
        if (OptionalApi.CONFIG.isPresent()) {
            all.addAll(ServerSources.read(application, unreadable));
        }
        sources = Sources.read(application, all, unreadable);
    }

    /** Reads every source. Bad input is not thrown, but kept for {@link #problems}. */
    public static Settings read(ClassLoader application, Map<String, String> overrides) {
        return new Settings(
                application,
                List.of(
                        new Source("the container's settings", Kind.OVERRIDES, Map.copyOf(overrides)),
                        Source.of("the system properties", Kind.SYSTEM, System.getProperties()),
                        new Source("the environment", Kind.ENVIRONMENT, System.getenv())));
    }

    /** The sources that could not be read, and so may hold any setting. They are among the {@link #problems}. */
    public List<String> unreadable() {
        return List.copyOf(unreadable);
    }

    /** Everything that is wrong, each with its place and its remedy. */
    public List<String> problems(Set<String> declaredQueues) {
        var keys = new LinkedHashMap<String, Setting<?>>();
        var problems = new ArrayList<String>();
        Setting.all().forEach(setting -> keys.put(setting.key(), setting));
        crossedDelays(INITIAL_DELAY.key(), get(INITIAL_DELAY), MAX_DELAY.key(), get(MAX_DELAY))
                .ifPresent(problems::add);
        for (var queue : new TreeSet<>(declaredQueues)) {
            Setting.all().stream()
                    .filter(Setting::isPerQueue)
                    .forEach(setting -> keys.put(setting.key(queue), setting));
            find(INITIAL_DELAY, queue)
                    .flatMap(initial -> crossedDelays(
                            INITIAL_DELAY.key(queue),
                            initial,
                            MAX_DELAY.key(queue),
                            find(MAX_DELAY, queue).orElse(get(MAX_DELAY))))
                    .ifPresent(problems::add);
        }
        keys.forEach((key, setting) -> {
            try {
                sources.value(key).ifPresent(setting::parse);
            } catch (BadValue e) {
                var place =
                        sources.winner(key).map(entry -> " in " + entry.source().name());
                problems.add(key + place.orElse("") + ": " + e.getMessage());
            }
        });
        var unknownKeys = new UnknownKeys(List.copyOf(keys.keySet()), declaredQueues);
        sources.ranked().forEach(source -> problems.addAll(unknownKeys.in(source)));
        // Last, since a server's source may fail only when it is asked.
        problems.addAll(0, unreadable);
        return problems;
    }

    /**
     * The settings in the files of an EAR's module that say something else than these, and would have no effect. The
     * dashboard reads its own where it is.
     */
    public List<String> problemsOfModule(ClassLoader module) {
        var problems = new ArrayList<String>();
        for (Source file : Sources.read(module, List.of(), new ArrayList<>()).ranked()) {
            for (String key : file.keys()) {
                if (key.matches("(%[^.]+\\.)?outbox\\.(?!dashboard\\.).*")
                        && sources.ranked().stream().noneMatch(own -> file.texts()
                                .apply(key)
                                .equals(own.texts().apply(key)))) {
                    problems.add(key + " in " + file.name() + ": an outbox in an EAR's lib does not read a module's"
                            + " settings. Move it to META-INF/microprofile-config.properties of a jar in lib.");
                }
            }
        }
        return problems;
    }

    private Optional<String> crossedDelays(String initialKey, Duration initial, String maxKey, Duration max) {
        return sources.winner(initialKey)
                .filter(entry -> initial.compareTo(max) > 0)
                .map(entry -> initialKey + " in " + entry.source().name() + ": " + initial
                        + " is longer than the longest delay, " + max + ". Raise " + maxKey + ".");
    }

    /** The value, or the default if it is unset or bad. Use {@link #find} for a setting that has no default. */
    public <T> T get(Setting<T> setting) {
        return find(setting)
                .or(() -> Optional.ofNullable(setting.defaultText()).map(setting::parse))
                .orElseThrow(() -> new IllegalArgumentException(setting + " has no default"));
    }

    /** The value, if a good one is set. */
    public <T> Optional<T> find(Setting<T> setting) {
        return parse(setting, setting.key());
    }

    /** The queue's own value, if a good one is set. */
    public <T> Optional<T> find(Setting<T> setting, String queue) {
        return parse(setting, setting.key(queue));
    }

    private <T> Optional<T> parse(Setting<T> setting, String key) {
        try {
            return sources.value(key).map(setting::parse);
        } catch (BadValue reportedByProblems) {
            return Optional.empty();
        }
    }
}
