package io.cdioutbox.internal.classpath;

import static io.cdioutbox.internal.classpath.Urls.file;
import static io.cdioutbox.internal.classpath.Urls.namesIn;
import static io.cdioutbox.internal.classpath.Urls.resolve;

import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Finds the class path of an application. No standard API provides it, so each server needs its own way. */
final class ClassPaths {
    private ClassPaths() {}

    /** The entries of a module's class loader, without the server's own jars. */
    static List<ClassPathEntry> of(ClassLoader module, Predicate<ClassLoader> isApplications) throws IOException {
        // Payara's class loaders list their URLs. Those of WildFly and Liberty return them as the resources with an
        // empty name, where WildFly's own modules have jar: URLs.
        Stream<URL> urls = module instanceof URLClassLoader
                ? Stream.iterate(module, Objects::nonNull, ClassLoader::getParent)
                        .filter(isApplications)
                        .flatMap(loader -> loader instanceof URLClassLoader listing
                                ? Stream.of(listing.getURLs())
                                : Stream.empty())
                : Collections.list(module.getResources("")).stream()
                        .filter(url -> !url.getProtocol().equals("jar"));
        return urls.map(ClassPathEntry::new).toList();
    }

    /** The class path of each WAR in the EAR that has this jar in its {@code lib}, beginning with the WAR's classes. */
    static List<List<ClassPathEntry>> ofWarsBeside(ClassPathEntry library) throws IOException {
        if (library.isInWar() || !library.toString().matches("(vfs|jar:file):.*\\.jar!?/")) {
            return List.of();
        }
        URL ear = resolve(library.url(), library.toString().replaceAll("^jar:|[^/]*/[^/]*/$", ""));
        List<String> names = namesIn(ear);
        var wars = new ArrayList<List<ClassPathEntry>>();
        for (String name : names) {
            // Payara unpacks shop.war to shop_war.
            if (name.endsWith("_war") || (name.endsWith(".war") && !names.contains(name.replace(".war", "_war")))) {
                wars.add(ofWar(ear, name));
            }
        }
        return wars;
    }

    /** Liberty leaves a WAR packed, and keeps its libraries in a cache beside it. */
    private static List<ClassPathEntry> ofWar(URL ear, String name) throws IOException {
        URL war = resolve(ear, name);
        boolean packed = !Urls.isVirtual(war) && file(war.toString()).isFile();
        var entries = new ArrayList<>(
                List.of(new ClassPathEntry(resolve(new ClassPathEntry(war).url(), "WEB-INF/classes/"))));
        URL libraries = resolve(ear, (packed ? ".cache/" : "") + name + "/WEB-INF/lib/");
        for (String library : namesIn(libraries)) {
            if (library.endsWith(".jar")) {
                entries.add(new ClassPathEntry(resolve(libraries, library)));
            }
        }
        return entries;
    }
}
