package io.cdioutbox.internal.settings;

import io.cdioutbox.Store;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Finds the named stores. A key {@code outbox.store.<name>.datasource} declares one. */
final class DeclaredStores {
    private static final Pattern KEY = Pattern.compile("outbox\\.store\\.(.+)\\.datasource");
    private static final Pattern VARIABLE = Pattern.compile("(?i)OUTBOX_STORE_(.+)_DATASOURCE");

    private DeclaredStores() {}

    /** The names as they are written, invalid ones included. */
    static Set<String> in(Sources sources) {
        var names = new TreeSet<String>();
        for (Source source : sources.ranked()) {
            for (String key : source.keys()) {
                Matcher plain = KEY.matcher(Source.withoutProfile(key));
                Matcher variable = VARIABLE.matcher(key);
                if (plain.matches()) {
                    names.add(plain.group(1));
                } else if (variable.matches()) {
                    names.add(variable.group(1).toLowerCase(Locale.ROOT).replace('_', '-'));
                }
            }
        }
        return names;
    }

    static boolean isDeclaredBy(String key) {
        return KEY.matcher(Source.withoutProfile(key)).matches();
    }

    /** Only such a name has one spelling as an environment variable. */
    static boolean isValid(String name) {
        return name.matches("[a-z][a-z0-9-]{0,62}") && !name.equals(Store.DEFAULT);
    }

    static List<String> problemsIn(Sources sources) {
        return in(sources).stream()
                .filter(name -> !isValid(name))
                .map(name -> sources.keyAndPlace(CoreSettings.storeKey(CoreSettings.DATASOURCE, name))
                        + (name.equals(Store.DEFAULT)
                                ? ": the default store takes its data source from outbox.datasource. Use that key."
                                : ": a store's name has up to 63 lower-case letters, digits and hyphens, and begins"
                                        + " with a letter. Write one such as billing."))
                .toList();
    }
}
