package io.cdioutbox.internal.settings;

import io.cdioutbox.internal.settings.Source.Kind;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.StreamSupport;
import org.eclipse.microprofile.config.ConfigProvider;
import org.eclipse.microprofile.config.spi.ConfigSource;

/**
 * The sources that the server's MicroProfile Config has for an application. The outbox reads these sources itself.
 * MicroProfile Config would pick one of two conflicting values silently, and servers decode the application's files
 * differently.
 */
final class ServerSources {
    /** The start of the API's message when it finds no implementation. */
    private static final String NO_IMPLEMENTATION = "No ConfigProviderResolver";

    private ServerSources() {}

    /** Adds to {@code problems} if there is an implementation, and it fails. */
    static List<Source> read(ClassLoader application, List<String> problems) {
        try {
            return StreamSupport.stream(
                            ConfigProvider.getConfig(application)
                                    .getConfigSources()
                                    .spliterator(),
                            false)
                    .filter(source -> !isApplicationFile(source))
                    .map(source -> adapt(source, problems))
                    .toList();
        } catch (RuntimeException e) {
            if (!String.valueOf(e.getMessage()).startsWith(NO_IMPLEMENTATION)) {
                problems.add("MicroProfile Config cannot be read, and may hold settings of the outbox: " + e);
            }
            return List.of();
        }
    }

    /** {@link Sources} reads those files. Payara's source does not have the file in its name. */
    private static boolean isApplicationFile(ConfigSource source) {
        return (source.getName().contains(Sources.FILE) && source.getName().contains(".properties"))
                || source.getClass()
                        .getName()
                        .equals("fish.payara.nucleus.microprofile.config.source.PropertiesConfigSource");
    }

    /** A source need not list all of its keys, so it is asked for each key, and the answer is kept. */
    private static Source adapt(ConfigSource source, List<String> problems) {
        String name = "the config source " + source.getName();
        Map<String, Optional<String>> asked = new ConcurrentHashMap<>();
        asked.put(Source.ORDINAL, Optional.of(Integer.toString(source.getOrdinal())));
        return new Source(
                name,
                Kind.SERVER,
                ownKeys(source),
                key -> asked.computeIfAbsent(key, unused -> ask(source, key, problems)));
    }

    /** Leaves out system properties and variables. They are checked in their own spelling, which a source may change. */
    private static Set<String> ownKeys(ConfigSource source) {
        Set<String> variables =
                System.getenv().keySet().stream().map(Source::asVariable).collect(Collectors.toSet());
        return listedKeys(source).stream()
                .filter(key -> !System.getProperties().containsKey(key) && !variables.contains(Source.asVariable(key)))
                .collect(Collectors.toSet());
    }

    /** Some sources cannot list their keys. That is tolerated, since the list serves only to find misspelt ones. */
    private static Set<String> listedKeys(ConfigSource source) {
        try {
            return Objects.requireNonNullElse(source.getPropertyNames(), Set.of());
        } catch (RuntimeException cannotList) {
            return Set.of();
        }
    }

    private static Optional<String> ask(ConfigSource source, String key, List<String> problems) {
        try {
            return Optional.ofNullable(source.getValue(key));
        } catch (RuntimeException e) {
            String problem = "The config source " + source.getName() + " cannot be read ("
                    + e.getClass().getName() + "), and may hold settings of the outbox. Fix or remove it.";
            if (!problems.contains(problem)) {
                problems.add(problem);
            }
            return Optional.empty();
        }
    }
}
