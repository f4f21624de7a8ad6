package io.cdioutbox.internal.classpath;

import static io.cdioutbox.internal.classpath.Urls.file;
import static io.cdioutbox.internal.classpath.Urls.isVirtual;
import static io.cdioutbox.internal.classpath.Urls.resolve;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import java.util.zip.ZipInputStream;

/** One entry of a class path: a directory, a jar, or a directory in a WAR. */
public final class ClassPathEntry {
    private static final String WEB_INF = "/WEB-INF/";

    private final URL url;

    /** Normalizes the URL: it ends with a slash, and Liberty's {@code wsjar:} becomes {@code jar:}. */
    ClassPathEntry(URL entry) {
        String text = entry.toString().replaceFirst("^wsjar:", "jar:");
        if (text.startsWith("file:") && file(text).isFile()) {
            text = "jar:" + text + '!';
        }
        url = resolve(entry, text.endsWith("/") ? text : text + '/');
    }

    /** Empty for a class that has no file. */
    public static Optional<ClassPathEntry> of(Class<?> type) {
        String path = '/' + type.getName().replace('.', '/') + ".class";
        int depth = path.split("/", -1).length - 1;
        return Optional.ofNullable(type.getResource(path))
                .map(found -> new ClassPathEntry(
                        resolve(found, found.toString().replaceFirst("(/[^/]*){" + depth + "}$", "/"))));
    }

    URL url() {
        return url;
    }

    public boolean isOnWildFly() {
        return isVirtual(url);
    }

    /** Whether it is a WAR's classes or one of its libraries. */
    public boolean isInWar() {
        return toString().contains(WEB_INF);
    }

    boolean isWarClasses() {
        return toString().endsWith(WEB_INF + "classes/");
    }

    /** A file in its own {@code META-INF}. */
    public Optional<Descriptor> metaInf(String name) {
        return Descriptor.read(resolve(url, "META-INF/" + name));
    }

    /** A file in the {@code WEB-INF} that contains this entry. */
    public Optional<Descriptor> webInf(String name) {
        String text = isWarClasses() ? toString() : toString().replaceFirst("^jar:", "");
        return isInWar()
                ? Descriptor.read(resolve(url, text.substring(0, text.lastIndexOf(WEB_INF)) + WEB_INF + name))
                : Optional.empty();
    }

    void forEachClassFile(Consumer<byte[]> action) throws IOException {
        switch (url.getProtocol()) {
            case "vfs" -> readVirtual(action);
            case "jar" -> readJar(action);
            case "file" -> readDirectory(action);
            default -> throw new IOException("its kind of URL is unknown");
        }
    }

    /** WildFly gives a directory or a mounted jar as a stream of entries. */
    private void readVirtual(Consumer<byte[]> action) throws IOException {
        try (InputStream content = url.openStream()) {
            var entries = content instanceof ZipInputStream zip ? zip : new ZipInputStream(content);
            for (ZipEntry entry = entries.getNextEntry(); entry != null; entry = entries.getNextEntry()) {
                if (isClass(entry.getName())) {
                    action.accept(entries.readAllBytes());
                }
            }
        } catch (FileNotFoundException e) {
            // A WAR need have no classes.
        }
    }

    private void readJar(Consumer<byte[]> action) throws IOException {
        String[] jarAndDirectory = url.getFile().split("!/", 2);
        String directory = jarAndDirectory[1];
        try (var jar = new ZipFile(file(jarAndDirectory[0]))) {
            for (ZipEntry entry : Collections.list(jar.entries())) {
                if (entry.getName().startsWith(directory)
                        && isClass(entry.getName().substring(directory.length()))) {
                    try (InputStream content = jar.getInputStream(entry)) {
                        action.accept(content.readAllBytes());
                    }
                }
            }
        }
    }

    private void readDirectory(Consumer<byte[]> action) throws IOException {
        Path directory = file(toString()).toPath();
        try (Stream<Path> files = Files.isDirectory(directory) ? Files.walk(directory) : Stream.empty()) {
            for (Path file : files.toList()) {
                if (isClass(directory.relativize(file).toString())) {
                    action.accept(Files.readAllBytes(file));
                }
            }
        }
    }

    /** Skips {@code WEB-INF}, because Liberty also has the root of a WAR on the class path. */
    private static boolean isClass(String path) {
        return path.endsWith(".class") && !path.startsWith("META-INF") && !path.startsWith("WEB-INF");
    }

    @Override
    public String toString() {
        return url.toString();
    }
}
