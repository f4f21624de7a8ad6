package io.cdioutbox.testing;

import java.io.UncheckedIOException;
import java.net.MalformedURLException;
import java.net.URISyntaxException;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.CodeSource;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/** Finds a module's {@code beans.xml} where Maven and Gradle keep it until they package the classes. */
final class SourceTree {
    /** Gradle's {@code build/classes/java/main} is the deepest. */
    private static final int LEVELS = 5;

    private SourceTree() {}

    static List<URL> beansXmlFor(Class<?> type) {
        CodeSource source = type.getProtectionDomain().getCodeSource();
        try {
            return source == null || !source.getLocation().getProtocol().equals("file")
                    ? List.of()
                    : beansXmlFor(Path.of(source.getLocation().toURI()));
        } catch (URISyntaxException e) {
            return List.of();
        }
    }

    static List<URL> beansXmlFor(Path classes) {
        if (!Files.isDirectory(classes)) {
            return List.of();
        }
        List<String> places = String.valueOf(classes.getFileName()).startsWith("test")
                ? List.of("test/resources/META-INF/beans.xml")
                : List.of("main/webapp/WEB-INF/beans.xml", "main/resources/META-INF/beans.xml");
        return Stream.iterate(classes, Objects::nonNull, Path::getParent)
                .limit(LEVELS)
                .map(module -> module.resolve("src"))
                .filter(Files::isDirectory)
                .limit(1)
                .flatMap(sources -> places.stream().map(sources::resolve))
                .filter(Files::exists)
                .map(SourceTree::url)
                .toList();
    }

    private static URL url(Path file) {
        try {
            return file.toUri().toURL();
        } catch (MalformedURLException e) {
            throw new UncheckedIOException(e);
        }
    }
}
