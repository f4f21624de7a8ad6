package io.cdioutbox.internal.settings;

import io.cdioutbox.spi.SettingFormats;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** All sources in the order of their precedence, with the active profiles applied. A bad value throws. */
final class Sources {

    static final String FILE = "META-INF/microprofile-config";
    private static final String PROFILE = "mp.config.profile";
    private static final String EXPRESSIONS = "mp.config.property.expressions.enabled";

    private final List<Source> ranked;
    private final List<String> profiles;

    /** A key's text, before expressions are expanded, and the source that has it. */
    private record Entry(String text, Source source) {}

    private Sources(List<Source> sources, List<String> profiles) {
        this.ranked = sources.stream()
                .sorted(Comparator.comparingInt(Source::ordinal).reversed())
                .toList();
        this.profiles = profiles;
    }

    /** Combines the application's files with {@code others}. Adds to {@code problems} each file that cannot be read. */
    static Sources read(ClassLoader application, List<Source> others, List<String> problems) {
        var files = files(application, FILE + ".properties", problems);
        var profiles = new ArrayList<String>();
        try {
            new Sources(join(others, files), List.of())
                    .value(PROFILE)
                    .ifPresent(names -> profiles.addAll(List.of(names.split("\\s*,\\s*"))));
        } catch (IllegalArgumentException e) {
            problems.add(PROFILE + ": " + e.getMessage());
        }
        for (var profile : profiles) {
            files(application, FILE + "-" + profile + ".properties", problems)
                    .forEach((root, file) -> files.merge(root, file, Source::withProfileFile));
        }
        Collections.reverse(profiles);
        return new Sources(join(others, files), profiles);
    }

    private static List<Source> join(List<Source> others, Map<String, Source> files) {
        var all = new ArrayList<>(others);
        all.addAll(files.values());
        return all;
    }

    /** Each file of that name, by the root of the class path that holds it. */
    private static Map<String, Source> files(ClassLoader application, String name, List<String> problems) {
        var files = new LinkedHashMap<String, Source>();
        try {
            for (var url : Collections.list(application.getResources(name))) {
                try {
                    files.put(url.toString().replace(name, ""), Source.file(url));
                } catch (IOException e) {
                    problems.add(url + " cannot be read: " + e.getMessage());
                }
            }
        } catch (IOException e) {
            problems.add(name + " cannot be looked for: " + e.getMessage());
        }
        return files;
    }

    List<Source> ranked() {
        return ranked;
    }

    /** The key's text with its expressions expanded. Empty text unsets a key, whatever lower sources say. */
    Optional<String> value(String key) {
        boolean expand = text(EXPRESSIONS).map(SettingFormats.flag()).orElse(true);
        return expand ? new Expressions(this::text).value(key) : text(key);
    }

    /** The key and the source that sets it, for the start of a message. */
    String keyAndPlace(String key) {
        var entries = entries(key);
        return entries.isEmpty() ? key : key + " in " + entries.get(0).source().name();
    }

    private Optional<String> text(String key) {
        var entries = entries(key);
        if (entries.isEmpty()) {
            return Optional.empty();
        }
        Entry first = entries.get(0);
        for (Entry other : entries) {
            if (other.source().ordinal() == first.source().ordinal()
                    && !other.text().equals(first.text())) {
                throw new IllegalArgumentException(
                        key + " has another value in " + other.source().name()
                                + ". Remove one of them, or give one a higher ordinal, as config_ordinal does in a file.");
            }
        }
        // Only a value in use is refused. A comment, or another library's key, may be in any encoding.
        if (first.text().indexOf('\uFFFD') >= 0) {
            throw new IllegalArgumentException(
                    "the value of " + keyAndPlace(key) + " is not UTF-8, and may be Latin-1. Save it as UTF-8.");
        }
        return Optional.of(first.text()).filter(text -> !text.isEmpty());
    }

    private List<Entry> entries(String key) {
        return ranked.stream()
                .flatMap(source -> source.find(key, profiles).map(text -> new Entry(text, source)).stream())
                .toList();
    }
}
