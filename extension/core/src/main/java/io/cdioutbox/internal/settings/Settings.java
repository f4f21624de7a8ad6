package io.cdioutbox.internal.settings;

import static io.cdioutbox.internal.settings.CoreSettings.INITIAL_DELAY;
import static io.cdioutbox.internal.settings.CoreSettings.MAX_DELAY;
import static io.cdioutbox.internal.settings.CoreSettings.queueKey;

import io.cdioutbox.StoreId;
import io.cdioutbox.internal.platform.OptionalApi;
import io.cdioutbox.internal.settings.Source.Kind;
import io.cdioutbox.spi.AddOn;
import io.cdioutbox.spi.Setting;
import io.cdioutbox.spi.SettingValues;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Predicate;

/** The settings as they were at deployment. A bad value counts as not set, and {@link #problems} reports it. */
public final class Settings implements SettingValues {
    private final Sources sources;
    private final DeclaredSettings declared;
    private final List<String> unreadable = new CopyOnWriteArrayList<>();

    Settings(ClassLoader application, Collection<ClassLoader> modules, List<Source> others) {
        var all = new ArrayList<>(others);
        if (OptionalApi.CONFIG.isPresent()) {
            all.addAll(ServerSources.read(application, unreadable));
        }
        sources = Sources.read(application, all, unreadable);
        declared = new DeclaredSettings(application, modules);
    }

    /** Reads every source of the application. The modules of an EAR are searched only for add-ons. */
    public static Settings read(
            ClassLoader application, Collection<ClassLoader> modules, Map<String, String> overrides) {
        return new Settings(
                application,
                modules,
                List.of(
                        new Source("the container's settings", Kind.OVERRIDES, Map.copyOf(overrides)),
                        Source.of("the system properties", Kind.SYSTEM, System.getProperties()),
                        new Source("the environment", Kind.ENVIRONMENT, System.getenv())));
    }

    /** The add-ons of the application and its modules. One that several modules see is listed for each. */
    public List<AddOn> addOns() {
        return declared.addOns();
    }

    /** Everything that is wrong, each with its place and its remedy. */
    public List<String> problems(Set<String> queues) {
        var problems = problemsOfKeys(queues, key -> true);
        problems.addAll(DeclaredStores.problemsIn(sources));
        checkDelays(INITIAL_DELAY.key(), MAX_DELAY.key()).ifPresent(problems::add);
        for (String queue : new TreeSet<>(queues)) {
            checkDelays(queueKey(INITIAL_DELAY, queue), queueKey(MAX_DELAY, queue))
                    .ifPresent(problems::add);
        }
        return problems;
    }

    private List<String> problemsOfKeys(Set<String> queues, Predicate<String> checked) {
        var problems = new ArrayList<String>();
        Map<String, Setting<?>> valid = declared.byKey(queues, DeclaredStores.in(sources));
        valid.forEach((key, setting) -> {
            try {
                sources.value(key).ifPresent(setting::parse);
            } catch (IllegalArgumentException e) {
                if (checked.test(key)) {
                    problems.add(sources.keyAndPlace(key) + ": " + e.getMessage());
                }
            }
        });
        var unknownKeys = new UnknownKeys(valid.keySet(), queues, checked);
        sources.ranked().forEach(source -> problems.addAll(unknownKeys.in(source)));
        // These are collected last, because a server's source may fail only when it is asked for a key.
        problems.addAll(0, unreadable);
        return problems;
    }

    /**
     * Reports the settings in the files of an EAR's module that differ from the application's, since they would have no
     * effect. The keys of an add-on that reads its module's files itself are left out.
     */
    public List<String> problemsOfModule(ClassLoader module) {
        var problems = new ArrayList<String>();
        for (Source file : Sources.read(module, List.of(), new ArrayList<>()).ranked()) {
            for (String key : file.keys()) {
                String plainKey = Source.withoutProfile(key);
                Optional<String> text = file.texts().apply(key);
                if (plainKey.startsWith("outbox.")
                        && !declared.mayDifferByModule(plainKey)
                        && sources.ranked().stream()
                                .noneMatch(own -> own.texts().apply(key).equals(text))) {
                    problems.add(key + " in " + file.name() + ": an outbox in an EAR's lib does not read a module's"
                            + " settings. Move it to META-INF/microprofile-config.properties of a jar in lib.");
                }
            }
        }
        return problems;
    }

    private Optional<String> checkDelays(String initialKey, String maxKey) {
        Duration max = parse(MAX_DELAY, maxKey).orElse(get(MAX_DELAY));
        return parse(INITIAL_DELAY, initialKey)
                .filter(initial -> initial.compareTo(max) > 0)
                .map(initial -> sources.keyAndPlace(initialKey) + ": " + initial + " is longer than the longest delay, "
                        + max + ". Raise " + maxKey + ".");
    }

    @Override
    public <T> Optional<T> find(Setting<T> setting) {
        return parse(setting, setting.key());
    }

    /** The value that is set for this queue alone. */
    public <T> Optional<T> find(Setting<T> setting, String queue) {
        return parse(setting, queueKey(setting, queue));
    }

    /** The value that is set for this named store alone. */
    public <T> Optional<T> findForStore(Setting<T> setting, String store) {
        return parse(setting, CoreSettings.storeKey(setting, store));
    }

    /** A named store's own value, or else the general one. */
    public <T> T get(Setting<T> setting, StoreId store) {
        return store.tenant()
                ? get(setting)
                : findForStore(setting, store.name()).orElseGet(() -> get(setting));
    }

    /** The JNDI name of each named store's data source, by the store's name. */
    public SortedMap<String, String> namedStores() {
        var stores = new TreeMap<String, String>();
        DeclaredStores.in(sources).stream().filter(DeclaredStores::isValid).forEach(store -> findForStore(
                        CoreSettings.DATASOURCE, store)
                .ifPresent(name -> stores.put(store, name)));
        return stores;
    }

    private <T> Optional<T> parse(Setting<T> setting, String key) {
        try {
            return sources.value(key).map(setting::parse);
        } catch (IllegalArgumentException reportedByProblems) {
            return Optional.empty();
        }
    }

    /** Implements {@link SettingValues#read}, which finds this class as a service. */
    public static final class AddOnReader implements Reader {
        @Override
        public SettingValues read(AddOn addOn, ClassLoader loader) {
            Settings settings = Settings.read(loader, List.of(), Map.of());
            Set<String> prefixes = settings.declared.add(addOn);
            List<String> problems =
                    settings.problemsOfKeys(Set.of(), key -> prefixes.contains(DeclaredSettings.prefixOf(key)));
            if (!problems.isEmpty()) {
                throw new IllegalStateException(
                        "An add-on of the outbox cannot start:\n  - " + String.join("\n  - ", problems) + "\n");
            }
            return settings;
        }
    }
}
