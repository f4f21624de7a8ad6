package io.cdioutbox.internal.settings;

import io.cdioutbox.spi.AddOn;
import io.cdioutbox.spi.Setting;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.TreeSet;

/** The valid keys: the outbox's own, and those of the add-ons that the application or one of its modules has. */
final class DeclaredSettings {
    private final Map<String, Setting<?>> settings = new LinkedHashMap<>();
    private final Set<String> modulePrefixes = new HashSet<>();

    DeclaredSettings(ClassLoader application, Collection<ClassLoader> modules) {
        CoreSettings.all().forEach(setting -> settings.put(setting.key(), setting));
        ServiceLoader.load(AddOn.class, application).forEach(this::add);
        modules.forEach(module -> ServiceLoader.load(AddOn.class, module).forEach(this::add));
    }

    /** Adds the settings of an add-on, and returns the prefixes of their keys. */
    Set<String> add(AddOn addOn) {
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

    boolean mayDifferByModule(String key) {
        return modulePrefixes.contains(prefixOf(key));
    }

    /** Every setting by its key, and again by its key for each of these queues and stores, if it has one. */
    Map<String, Setting<?>> byKey(Set<String> queues, Set<String> stores) {
        var all = new LinkedHashMap<>(settings);
        for (String queue : new TreeSet<>(queues)) {
            CoreSettings.perQueue().forEach(setting -> all.put(CoreSettings.queueKey(setting, queue), setting));
        }
        for (String store : stores) {
            CoreSettings.perStore().forEach(setting -> all.put(CoreSettings.storeKey(setting, store), setting));
        }
        return all;
    }
}
