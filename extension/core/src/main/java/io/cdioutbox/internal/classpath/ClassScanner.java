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
 * One pass over the class files of an application, for the classes that use the outbox in certain ways. It loads no
 * other class, and initializes none. Its classes may be used until it is closed.
 */
public final class ClassScanner implements AutoCloseable {
    private static final System.Logger LOG = System.getLogger(ClassScanner.class.getName());
    private static final String OUTBOX = "io/cdioutbox/";

    private final List<String> annotations;
    private final Set<ClassPathEntry> read = new HashSet<>();
    private final List<Entry> annotated = new ArrayList<>();
    private final Map<String, List<Entry>> subtypes = new HashMap<>();
    private final Set<String> constructed = new HashSet<>();
    private final List<URLClassLoader> ownLoaders = new ArrayList<>();

    private record Entry(String name, ClassLoader loader) {}

    /** Prepares to find the classes that mention the outbox and one of these annotations. */
    public ClassScanner(Collection<Class<? extends Annotation>> annotations) {
        this.annotations = annotations.stream()
                .map(annotation -> annotation.descriptorString())
                .toList();
    }

    /** Reads what these class loaders of modules see, and then the WARs of the EAR that none of them belongs to. */
    public void read(Collection<ClassLoader> modules, Predicate<ClassLoader> isApplications) {
        try {
            for (ClassLoader module : modules) {
                ClassPaths.of(module, isApplications).forEach(root -> read(root, module));
            }
            Optional<ClassPathEntry> thisJar = ClassPathEntry.of(ClassScanner.class);
            if (thisJar.isPresent()) {
                ClassPaths.ofWarsBeside(thisJar.get()).forEach(this::readUnknownWar);
            }
        } catch (IOException e) {
            warn("the application", e);
        }
    }

    /** CDI tells nothing of a WAR that has no bean, not even its class loader. */
    private void readUnknownWar(List<ClassPathEntry> roots) {
        if (!read.contains(roots.get(0))) {
            var loader = new URLClassLoader(
                    roots.stream().map(ClassPathEntry::url).toArray(URL[]::new), ClassScanner.class.getClassLoader());
            ownLoaders.add(loader);
            roots.forEach(root -> read(root, loader));
        }
    }

    private void read(ClassPathEntry root, ClassLoader loader) {
        try {
            if (read.add(root)) {
                root.forEachClassFile(content -> add(content, root, loader));
            }
        } catch (IOException | UncheckedIOException e) {
            warn(root, e);
        }
    }

    private void add(byte[] content, ClassPathEntry root, ClassLoader loader) {
        try {
            var file = new ClassFile(content);
            var entry = new Entry(file.name(), loader);
            for (String parent : file.parents()) {
                subtypes.computeIfAbsent(parent, unused -> new ArrayList<>()).add(entry);
            }
            if (file.mentions(OUTBOX)) {
                constructed.addAll(file.constructed());
                if (annotations.stream().anyMatch(file::mentions)) {
                    annotated.add(entry);
                }
            }
        } catch (IllegalArgumentException | IndexOutOfBoundsException | UncheckedIOException e) {
            LOG.log(DEBUG, "A file in " + root + " is no class, so it is no handler either", e);
        }
    }

    /** The classes with the annotations, and all subtypes of those and of the given types. */
    public List<Class<?>> classes(Collection<Class<?>> supertypes) {
        var found = new LinkedHashSet<Entry>();
        var next = new ArrayDeque<>(annotated);
        supertypes.forEach(type -> next.addAll(subtypes.getOrDefault(type.getName(), List.of())));
        for (Entry entry = next.poll(); entry != null; entry = next.poll()) {
            if (found.add(entry)) {
                next.addAll(subtypes.getOrDefault(entry.name(), List.of()));
            }
        }
        return found.stream().flatMap(entry -> load(entry).stream()).toList();
    }

    /** Whether code that uses the outbox calls a constructor of this class. */
    public boolean isConstructed(Class<?> type) {
        return constructed.contains(type.getName());
    }

    private static Optional<Class<?>> load(Entry entry) {
        try {
            return Optional.of(Class.forName(entry.name(), false, entry.loader()));
        } catch (ClassNotFoundException | LinkageError e) {
            LOG.log(WARNING, entry.name() + " uses the outbox, but cannot be loaded, and so takes no part: " + e);
            return Optional.empty();
        }
    }

    private static void warn(Object place, Exception cause) {
        LOG.log(WARNING, "The outbox could not search " + place + " for handlers that are no beans: " + cause);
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
