package io.cdioutbox.internal.cdi.validation;

import io.cdioutbox.internal.cdi.discovery.Discovery;
import io.cdioutbox.internal.cdi.discovery.DurableObserver;
import io.cdioutbox.internal.platform.Platform;
import io.cdioutbox.internal.settings.Settings;
import java.util.List;
import java.util.stream.Stream;

/** Finds the settings and handlers in an application's modules that would have no effect. */
public record ModuleChecks(ClassLoader application, Platform server, Discovery discovery) {
    public List<String> problems(Settings settings) {
        return Stream.of(ignoredSettings(settings), unreachedHandlers(), unseenUnits(), undiscoveredClasses())
                .flatMap(Stream::distinct)
                .toList();
    }

    /** The class loaders of the modules that use this outbox, including those that another CDI container serves. */
    public static List<ClassLoader> loadersOf(Platform server, Discovery discovery) {
        return Stream.concat(discovery.loaders().stream(), server.warLoaders().stream())
                .distinct()
                .filter(ModuleChecks::seesThisJar)
                .toList();
    }

    /** The class loaders of the application, and of its modules that have beans in this CDI container. */
    public static List<ClassLoader> loadersWithBeans(ClassLoader application, Discovery discovery) {
        return Stream.concat(Stream.of(application), discovery.loaders().stream())
                .filter(ModuleChecks::seesThisJar)
                .distinct()
                .toList();
    }

    /** False for a WAR that brings a copy of its own, and so has its own outbox. */
    public static boolean seesThisJar(ClassLoader loader) {
        try {
            return Class.forName(ModuleChecks.class.getName(), false, loader) == ModuleChecks.class;
        } catch (ClassNotFoundException e) {
            return false;
        }
    }

    private Stream<String> ignoredSettings(Settings settings) {
        return discovery.loaders().stream()
                .filter(module -> module != application && seesThisJar(module))
                .flatMap(module -> settings.problemsOfModule(module).stream())
                .sorted();
    }

    /**
     * The test kit, which provides its own platform, chooses the beans itself. Its class path holds more than the
     * application.
     */
    private Stream<String> undiscoveredClasses() {
        if (discovery.has(Platform.class)) {
            return Stream.empty();
        }
        boolean isOnlyContainer = server.warLoaders().isEmpty();
        return UndiscoveredClasses.problemsIn(loadersWithBeans(application, discovery), discovery, isOnlyContainer)
                .stream();
    }

    private Stream<String> unreachedHandlers() {
        List<String> handlers = discovery.observers().stream()
                .filter(ModuleChecks::observesOtherModules)
                .map(DurableObserver::toString)
                .toList();
        return server.problemsOfReach(handlers).stream();
    }

    /**
     * Whether another module may fire to it and miss it. A handler in this jar's class loader is visible to every
     * module, and only a module itself can fire its own classes.
     */
    private static boolean observesOtherModules(DurableObserver observer) {
        ClassLoader module = observer.beanClass().getClassLoader();
        return module != ModuleChecks.class.getClassLoader()
                && !(observer.eventType() instanceof Class<?> event && event.getClassLoader() == module);
    }

    private Stream<String> unseenUnits() {
        return discovery.observers().stream()
                .<Class<?>>map(DurableObserver::beanClass)
                .filter(beanClass -> !discovery.isSessionBean(beanClass))
                .flatMap(beanClass -> server.problemOfUnit(beanClass).stream());
    }
}
