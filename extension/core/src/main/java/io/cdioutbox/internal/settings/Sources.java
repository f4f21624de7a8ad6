package io.cdioutbox.internal.settings;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** All sources in the order of their precedence, under the active profiles. */
final class Sources {

    static final String FILE = "META-INF/microprofile-config";
    private static final String PROFILE = "mp.config.profile";
    private static final String EXPRESSIONS = "mp.config.property.expressions.enabled";

    private final List<Source> ranked;
    private final List<String> profiles;

    /** A key's text, before expressions are expanded, and where it stands. */
    record Entry(String text, Source source) {}

    private Sources(List<Source> sources, List<String> profiles) {
        this.ranked = sources.stream()
                .sorted(Comparator.comparingInt(Source::ordinal).reversed())
                .toList();
        this.profiles = profiles;
    }

    /** Joins the application's files to {@code others}, and adds to {@code problems} each that cannot be read. */
    static Sources read(ClassLoader application, List<Source> others, List<String> problems) {
        var files = files(application, FILE + ".properties", problems);
        var profiles = new ArrayList<String>();
        try {
            new Sources(join(others, files), List.of())
                    .value(PROFILE)
                    .ifPresent(names -> profiles.addAll(List.of(names.split("\\s*,\\s*"))));
        } catch (BadValue e) {
            problems.add(PROFILE + ": " + e.getMessage());
        }
        for (var profile : profiles) {
            files(application, FILE + "-" + profile + ".properties", problems)
                    .forEach((root, file) -> files.merge(root, file, Source::under));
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
        boolean expand = text(EXPRESSIONS).map(Formats::flag).orElse(true);
        return expand ? new Expressions(this::text).value(key) : text(key);
    }

    Optional<Entry> winner(String key) {
        return entries(key).stream().findFirst();
    }

    private Optional<String> text(String key) {
        var entries = entries(key);
        for (var rival : entries) {
            var winner = entries.get(0);
            if (rival.source().ordinal() == winner.source().ordinal()
                    && !rival.text().equals(winner.text())) {
                throw new BadValue(
                        key + " has another value in " + rival.source().name()
                                + ". Remove one of them, or give one a higher ordinal, as config_ordinal does in a file.");
            }
        }
        return entries.stream().findFirst().map(entry -> decoded(key, entry)).filter(text -> !text.isEmpty());
    }

    /** Only a value in use is refused: a comment, or another library's key, may be in any encoding. */
    private static String decoded(String key, Entry entry) {
        if (entry.text().indexOf('\uFFFD') >= 0) {
            throw new BadValue("the value of " + key + " in " + entry.source().name()
                    + " is not UTF-8, and may be Latin-1. Save it as UTF-8.");
        }
        return entry.text();
    }

    private List<Entry> entries(String key) {
        return ranked.stream()
                .flatMap(source -> source.find(key, profiles).map(text -> new Entry(text, source)).stream())
                .toList();
    }
}
