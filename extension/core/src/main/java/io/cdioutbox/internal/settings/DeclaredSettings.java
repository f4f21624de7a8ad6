package io.cdioutbox.internal.settings;

import io.cdioutbox.spi.AddOn;
import io.cdioutbox.spi.Setting;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.ServiceConfigurationError;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.TreeSet;

/** The valid keys: the outbox's own, and those of the add-ons that the application or one of its modules has. */
final class DeclaredSettings {
    /** These keys are valid without their add-ons, so that one file can serve builds with and without those jars. */
    private static final List<String> KEYS_OF_OWN_ADD_ONS = List.of(
            CoreSettings.REDIS_URL.key(),
            "outbox.redis.key",
            "outbox.dashboard.read-only",
            "outbox.dashboard.role",
            "outbox.dashboard.show-payloads");

    private final Map<String, Setting<?>> settings = new LinkedHashMap<>();
    private final List<AddOn> addOns = new ArrayList<>();
    private final Set<String> modulePrefixes = new HashSet<>(Set.of("outbox.dashboard."));

    DeclaredSettings(ClassLoader application, Collection<ClassLoader> modules) {
        CoreSettings.all().forEach(setting -> settings.put(setting.key(), setting));
        addAll(application);
        modules.forEach(this::addAll);
    }

    private void addAll(ClassLoader loader) {
        Iterator<AddOn> found = ServiceLoader.load(AddOn.class, loader).iterator();
        while (true) {
            try {
                if (!found.hasNext()) {
                    return;
                }
                add(found.next());
            } catch (ServiceConfigurationError e) {
                // A WAR with its own outbox also sees the add-ons in the EAR's lib, which extend the outbox there.
                if (!String.valueOf(e.getMessage()).endsWith("not a subtype")) {
                    throw e;
                }
            }
        }
    }

    /** Adds the settings of an add-on, and returns the prefixes of their keys. */
    Set<String> add(AddOn addOn) {
        addOns.add(addOn);
        var prefixes = new HashSet<String>();
        for (Setting<?> setting : addOn.settings()) {
            String prefix = prefixOf(setting.key());
            if (prefix.isEmpty()) {
                throw new IllegalStateException(addOn.getClass().getName() + " declares the key " + setting
                        + ". Give it the form outbox.<name>.<setting>, with the add-on's name.");
            }
            settings.putIfAbsent(setting.key(), setting);
            prefixes.add(prefix);
        }
        if (addOn.readsModuleSettings()) {
            modulePrefixes.addAll(prefixes);
        }
        return prefixes;
    }

    /** The key up to and including its second dot, such as {@code outbox.history.}, or empty if it has no second dot. */
    static String prefixOf(String key) {
        return key.substring(0, key.indexOf('.', key.indexOf('.') + 1) + 1);
    }

    List<AddOn> addOns() {
        return List.copyOf(addOns);
    }

    boolean mayDifferByModule(String key) {
        return modulePrefixes.contains(prefixOf(key));
    }

    /** Every setting by its key, and again by its key for each of these queues and stores, if it has one. */
    Map<String, Setting<?>> byKey(Set<String> queues, Set<String> stores) {
        var all = new LinkedHashMap<>(settings);
        KEYS_OF_OWN_ADD_ONS.forEach(key -> all.putIfAbsent(key, Setting.of(key, text -> text)));
        for (String queue : new TreeSet<>(queues)) {
            CoreSettings.perQueue().forEach(setting -> all.put(CoreSettings.queueKey(setting, queue), setting));
        }
        for (String store : stores) {
            CoreSettings.perStore().forEach(setting -> all.put(CoreSettings.storeKey(setting, store), setting));
        }
        return all;
    }
}
