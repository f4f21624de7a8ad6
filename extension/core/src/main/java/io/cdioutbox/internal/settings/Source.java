package io.cdioutbox.internal.settings;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.StringReader;
import java.net.URL;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One place that holds settings.
 *
 * @param name its name in messages
 * @param kind what sort of place it is
 * @param keys the keys that it lists, which may be fewer than it has
 * @param texts looks up a key's text by its exact spelling
 */
record Source(String name, Kind kind, Set<String> keys, Function<String, Optional<String>> texts) {

    static final String ORDINAL = "config_ordinal";
    private static final Pattern NOT_ALPHANUMERIC = Pattern.compile("[^A-Za-z0-9]");
    private static final Pattern PADDING = Pattern.compile("^[\\h\\v]+|[\\h\\v]+$");

    enum Kind {
        OVERRIDES(Integer.MAX_VALUE),
        SYSTEM(400),
        ENVIRONMENT(300),
        SERVER(100),
        FILE(100);

        private final int ordinal;

        Kind(int ordinal) {
            this.ordinal = ordinal;
        }
    }

    Source(String name, Kind kind, Map<String, String> entries) {
        this(name, kind, entries.keySet(), key -> Optional.ofNullable(entries.get(key)));
    }

    static Source of(String name, Kind kind, Properties properties) {
        var entries = new HashMap<String, String>();
        properties.stringPropertyNames().forEach(key -> entries.put(key, properties.getProperty(key, "")));
        return new Source(name, kind, entries);
    }

    static Source file(URL url) throws IOException {
        var connection = url.openConnection();
        // A cached jar would stay open after undeploy.
        connection.setUseCaches(false);
        try (var in = connection.getInputStream()) {
            var text = new String(in.readAllBytes(), UTF_8).replace("\uFEFF", "");
            if (text.indexOf('\0') >= 0) {
                throw new IOException("it looks like UTF-16. Save it as UTF-8.");
            }
            return of(url.toString(), Kind.FILE, parse(text));
        } catch (IllegalArgumentException e) {
            throw new IOException("it has a malformed \\u escape. Write a backslash as two.", e);
        }
    }

    /** The last of two equal keys wins, as in any properties file. But a store would silently get the wrong database. */
    private static Properties parse(String text) throws IOException {
        var changed = new ArrayList<String>();
        @SuppressWarnings("serial")
        var properties = new Properties() {
            @Override
            public synchronized @Nullable Object put(Object key, Object value) {
                Object before = super.put(key, value);
                if (before != null
                        && !before.toString().strip().equals(value.toString().strip())) {
                    changed.add(key.toString());
                }
                return before;
            }
        };
        properties.load(new StringReader(text));
        for (String key : changed) {
            if (DeclaredStores.isDeclaredBy(key)) {
                throw new IOException("it sets " + key
                        + " twice, to different data sources. Remove one line, or give each store a name of its own.");
            }
        }
        return properties;
    }

    /** Whether other applications on the server read this source too. */
    boolean shared() {
        return kind == Kind.SYSTEM || kind == Kind.ENVIRONMENT || kind == Kind.SERVER;
    }

    /** The source with the highest ordinal wins. MicroProfile ignores one that is not a number. */
    int ordinal() {
        try {
            return find(ORDINAL).map(Integer::parseInt).orElse(kind.ordinal);
        } catch (NumberFormatException e) {
            return kind.ordinal;
        }
    }

    /** This file merged with a profile's file, whose entries take precedence. */
    Source withProfileFile(Source profile) {
        var merged = new HashSet<>(keys);
        merged.addAll(profile.keys);
        return new Source(name + " or " + profile.name, kind, merged, key -> profile.texts
                .apply(key)
                .or(() -> texts.apply(key)));
    }

    /** The text of the key for the first profile that has one, else that of the plain key. */
    Optional<String> find(String key, List<String> profiles) {
        return Stream.concat(profiles.stream().map(profile -> "%" + profile + "." + key), Stream.of(key))
                .flatMap(candidate -> find(candidate).stream())
                .findFirst();
    }

    private Optional<String> find(String key) {
        return spellings(key).stream()
                .flatMap(spelling -> texts.apply(spelling).stream())
                .findFirst()
                .map(text -> PADDING.matcher(text).replaceAll(""));
    }

    /** The names that a key may have in this source, best first. */
    List<String> spellings(String key) {
        return kind == Kind.ENVIRONMENT || kind == Kind.SERVER
                ? List.of(key, underscored(key), asVariable(key))
                : List.of(key);
    }

    static String withoutProfile(String key) {
        return key.replaceFirst("^%[^.]+\\.", "");
    }

    static String asVariable(String key) {
        return underscored(key).toUpperCase(Locale.ROOT);
    }

    private static String underscored(String key) {
        return NOT_ALPHANUMERIC.matcher(key).replaceAll("_");
    }
}
