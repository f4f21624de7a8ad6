package io.cdioutbox.internal.classpath;

import static java.lang.System.Logger.Level.DEBUG;
import static java.lang.System.Logger.Level.WARNING;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.annotation.Annotation;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/**
 * Scans an application's class files for the classes that use the outbox. It loads only the classes that it returns,
 * and initializes none. They may be used until the scanner is closed.
 */
public final class ClassScanner implements AutoCloseable {
    private static final System.Logger LOG = System.getLogger(ClassScanner.class.getName());
    private static final String OUTBOX = "io/cdioutbox/";

    private final List<String> annotations;
    private final Set<String> readUrls = new HashSet<>();
    private final List<FoundClass> annotated = new ArrayList<>();
    private final Map<String, List<FoundClass>> subtypes = new HashMap<>();
    private final Set<String> constructed = new HashSet<>();
    private final List<URLClassLoader> ownLoaders = new ArrayList<>();

    private record FoundClass(String name, ClassLoader loader) {}

    /** Prepares to find the classes that mention the outbox and one of these annotations. */
    public ClassScanner(Collection<Class<? extends Annotation>> annotations) {
        this.annotations = annotations.stream()
                .map(annotation -> annotation.descriptorString())
                .toList();
    }

    /** Reads the class paths of these modules, and then the other WARs of the EAR. */
    public void read(Collection<ClassLoader> modules, Predicate<ClassLoader> isApplications) {
        readModules(modules, isApplications);
        try {
            Optional<ClassPathEntry> thisJar = ClassPathEntry.of(ClassScanner.class);
            if (thisJar.isPresent()) {
                ClassPaths.ofWarsBeside(thisJar.get()).forEach(this::readUnknownWar);
            }
        } catch (IOException e) {
            warn("the application", e);
        }
    }

    /** Reads the class paths of these modules only. What it finds may be used after the scanner is closed. */
    public void readModules(Collection<ClassLoader> modules, Predicate<ClassLoader> isApplications) {
        try {
            for (ClassLoader module : modules) {
                ClassPaths.of(module, isApplications).forEach(entry -> read(entry, module));
            }
        } catch (IOException e) {
            warn("the application", e);
        }
    }

    /** CDI does not reveal a WAR that has no bean, so this makes a class loader for it. */
    private void readUnknownWar(List<ClassPathEntry> entries) {
        if (!readUrls.contains(entries.get(0).toString())) {
            var loader = new URLClassLoader(
                    entries.stream().map(ClassPathEntry::url).toArray(URL[]::new), ClassScanner.class.getClassLoader());
            ownLoaders.add(loader);
            entries.forEach(entry -> read(entry, loader));
        }
    }

    private void read(ClassPathEntry entry, ClassLoader loader) {
        try {
            if (readUrls.add(entry.toString())) {
                entry.forEachClassFile(content -> add(content, entry, loader));
            }
        } catch (IOException | UncheckedIOException e) {
            warn(entry, e);
        }
    }

    private void add(byte[] content, ClassPathEntry entry, ClassLoader loader) {
        try {
            var file = new ClassFile(content);
            var found = new FoundClass(file.name(), loader);
            for (String parent : file.parents()) {
                subtypes.computeIfAbsent(parent, unused -> new ArrayList<>()).add(found);
            }
            if (file.mentions(OUTBOX)) {
                constructed.addAll(file.constructed());
                if (annotations.stream().anyMatch(file::mentions)) {
                    annotated.add(found);
                }
            }
        } catch (IllegalArgumentException | IndexOutOfBoundsException | UncheckedIOException e) {
            LOG.log(DEBUG, "A file in " + entry + " is not a valid class file, and is skipped", e);
        }
    }

    /** The classes with the annotations, and all subtypes of those and of the given types. */
    public List<Class<?>> classes(Collection<Class<?>> supertypes) {
        var result = new LinkedHashSet<FoundClass>();
        var next = new ArrayDeque<>(annotated);
        supertypes.forEach(type -> next.addAll(subtypes.getOrDefault(type.getName(), List.of())));
        for (FoundClass found = next.poll(); found != null; found = next.poll()) {
            if (result.add(found)) {
                next.addAll(subtypes.getOrDefault(found.name(), List.of()));
            }
        }
        return result.stream().flatMap(found -> load(found).stream()).toList();
    }

    /** Whether code that uses the outbox calls a constructor of this class. */
    public boolean isConstructed(Class<?> type) {
        return constructed.contains(type.getName());
    }

    /** Whether a class is in a WAR of the EAR that is none of the given modules, and has no outbox of its own. */
    public boolean isInOtherWar(Class<?> type) {
        return type.getClassLoader() instanceof URLClassLoader war
                && ownLoaders.contains(war)
                && war.findResource(OUTBOX + "Outbox.class") == null;
    }

    private static Optional<Class<?>> load(FoundClass found) {
        try {
            return Optional.of(Class.forName(found.name(), false, found.loader()));
        } catch (ClassNotFoundException | LinkageError e) {
            LOG.log(WARNING, found.name() + " uses the outbox, but cannot be loaded, and is ignored: " + e);
            return Optional.empty();
        }
    }

    private static void warn(Object place, Exception cause) {
        LOG.log(
                WARNING,
                "The outbox could not search " + place + " for handlers and events that are not beans: " + cause);
    }

    @Override
    public void close() {
        for (URLClassLoader loader : ownLoaders) {
            try {
                loader.close();
            } catch (IOException e) {
                LOG.log(DEBUG, "A jar of the application could not be closed", e);
            }
        }
    }
}
