package io.cdioutbox.internal.cdi.validation;

import static java.lang.System.Logger.Level.WARNING;

import io.cdioutbox.Durable;
import io.cdioutbox.Inline;
import io.cdioutbox.Published;
import io.cdioutbox.internal.cdi.discovery.Discovery;
import io.cdioutbox.internal.classpath.BeanRules;
import io.cdioutbox.internal.classpath.ClassScanner;
import jakarta.enterprise.inject.Produces;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Finds the handlers, inline observers and plug-ins that CDI silently ignores, because their class is not a bean. */
public final class UndiscoveredClasses {
    private static final System.Logger LOG = System.getLogger(UndiscoveredClasses.class.getName());

    /** Leaves out {@code JsonbConfig}, which an application may have for other purposes. */
    private static final List<Class<?>> PLUG_INS = Discovery.PLUG_INS.stream()
            .filter(type -> type.getName().startsWith("io.cdioutbox."))
            .toList();

    private final Collection<Class<?>> classes;
    private final Set<String> beanClasses;
    private final Predicate<Class<?>> isConstructed;
    private final Predicate<Class<?>> isUnseen;
    private final Function<Class<?>, BeanRules> rulesOf;

    private UndiscoveredClasses(
            Collection<Class<?>> classes,
            Set<String> beanClasses,
            Predicate<Class<?>> isConstructed,
            Predicate<Class<?>> isUnseen,
            Function<Class<?>, BeanRules> rulesOf) {
        this.classes = classes;
        this.beanClasses = beanClasses;
        this.isConstructed = isConstructed;
        this.isUnseen = isUnseen;
        this.rulesOf = rulesOf;
    }

    /** Searches the modules of a deployment, given what CDI has found in them. */
    static List<String> problemsIn(Collection<ClassLoader> modules, Discovery discovery, boolean isOnlyContainer) {
        try (var scan = new ClassScanner(List.of(Durable.class, Inline.class, Produces.class, Published.class))) {
            scan.read(modules, ModuleChecks::seesThisJar);
            // Another WAR of the EAR may have a container of its own.
            Predicate<Class<?>> isUnseen = type -> modules.contains(type.getClassLoader()) && !discovery.hasSeen(type);
            Predicate<Class<?>> isConstructed = type -> scan.isConstructed(type) || discovery.has(type);
            List<Class<?>> classes = scan.classes(PLUG_INS);
            List<String> problems = new UndiscoveredClasses(
                            classes,
                            discovery.beanClassNames(),
                            isConstructed,
                            isUnseen,
                            type -> new BeanRules(type, List.of()))
                    .problems();
            Stream<Class<?>> inOtherWars = classes.stream().filter(type -> isOnlyContainer && scan.isInOtherWar(type));
            return Stream.of(
                            problems.stream(),
                            unpublished(classes, modules, discovery),
                            unreached(inOtherWars, discovery))
                    .flatMap(Function.identity())
                    .toList();
        }
    }

    /** The outbox searches for published classes only if it has a broker's jar. So these show that one is missing. */
    private static Stream<String> unpublished(
            List<Class<?>> classes, Collection<ClassLoader> modules, Discovery discovery) {
        return classes.stream()
                .filter(type -> type.isAnnotationPresent(Published.class) && modules.contains(type.getClassLoader()))
                .filter(type -> !discovery.publishedClasses().contains(type))
                .map(type -> type.getName() + ": it is @Published, but no add-on sends to a broker."
                        + " Add the jar cdi-outbox-kafka or cdi-outbox-jms.");
    }

    /** The scan has loaded copies of these classes, so only their names tell whether CDI has shown them. */
    private static Stream<String> unreached(Stream<Class<?>> inOtherWars, Discovery discovery) {
        List<String> published =
                discovery.publishedClasses().stream().map(Class::getName).toList();
        return inOtherWars
                .filter(type -> type.isAnnotationPresent(Published.class) && !published.contains(type.getName()))
                .map(type -> type.getName() + ": it is @Published, but CDI shows no bean of its WAR, so it would never"
                        + " be sent. Move it to a jar in the EAR's lib, or give the WAR a bean.");
    }

    /** For the test kit, which is given its classes: finds those that would not be beans on a server. */
    public static List<String> problemsOf(Collection<Class<?>> classes, Function<Class<?>, BeanRules> rulesOf) {
        Predicate<Class<?>> isProduced =
                type -> classes.stream().anyMatch(other -> productsOf(other).contains(type));
        return new UndiscoveredClasses(classes, Set.of(), isProduced, type -> false, rulesOf).problems();
    }

    private List<String> problems() {
        return classes.stream()
                .filter(type -> !isBean(type) && !isOutboxsOwn(type))
                .flatMap(type -> problemOf(type).stream())
                .sorted()
                .toList();
    }

    private boolean isBean(Class<?> type) {
        return beanClasses.contains(type.getName());
    }

    private static boolean isOutboxsOwn(Class<?> type) {
        return type.getName().matches("io\\.cdioutbox\\.(internal|spi)\\..*");
    }

    private Optional<String> problemOf(Class<?> type) {
        try {
            return roleOf(type).flatMap(role -> whyNoBean(type)
                    .map(why -> type.getName() + ": " + role + ", but a server makes no bean of it, so it would never"
                            + " be called. " + why + " If it is meant to be no bean, put @Vetoed on it."));
        } catch (LinkageError e) {
            LOG.log(WARNING, type.getName() + " uses the outbox, but lacks a class, and so takes no part: " + e);
            return Optional.empty();
        }
    }

    private Optional<String> whyNoBean(Class<?> type) {
        var rules = rulesOf.apply(type);
        if (rules.isLeftOut() || isBaseClass(type)) {
            return Optional.empty();
        }
        if (!rules.isDiscovered()) {
            return Optional.of("Put @ApplicationScoped or @Dependent on the class itself;"
                    + " jakarta.inject.Singleton is not enough.");
        }
        if (!rules.hasBeansXml() && isUnseen.test(type)) {
            return Optional.of("Add a beans.xml to its archive. One that has a CDI extension needs that, and some"
                    + " servers are set to ask it of all.");
        }
        return rules.canBeInstantiated()
                ? Optional.empty()
                : Optional.of("Give it a constructor with @Inject or with no parameters, and if it is nested make it"
                        + " static.");
    }

    private boolean isBaseClass(Class<?> type) {
        return classes.stream()
                .filter(other -> other != type && type.isAssignableFrom(other))
                .anyMatch(
                        subclass -> isBean(subclass) || !rulesOf.apply(subclass).isLeftOut());
    }

    private Optional<String> roleOf(Class<?> type) {
        return Stream.of(Durable.class, Inline.class)
                .flatMap(annotation -> methodsOf(type)
                        .filter(method -> method.isAnnotationPresent(annotation))
                        .map(method -> "its method " + method.getName() + " is @" + annotation.getSimpleName()))
                .findFirst()
                .or(() -> plugInAmong(productsOf(type)).map(plugIn -> "it has a producer of " + plugIn))
                .or(() -> plugInAmong(List.of(type))
                        .filter(unused -> isMeantAsPlugIn(type))
                        .map(plugIn -> "it implements " + plugIn));
    }

    /** An implementation that a producer or another plug-in constructs does not have to be a bean. */
    private boolean isMeantAsPlugIn(Class<?> type) {
        var rules = rulesOf.apply(type);
        return !isConstructed.test(type) && (rules.canBeInstantiated() || rules.hasBeanDefiningAnnotation());
    }

    private static Optional<String> plugInAmong(List<Class<?>> types) {
        return PLUG_INS.stream()
                .filter(plugIn -> types.stream().anyMatch(plugIn::isAssignableFrom))
                .map(Class::getSimpleName)
                .sorted()
                .findFirst();
    }

    /** A static observer is not inherited. */
    private static Stream<Method> methodsOf(Class<?> type) {
        return Stream.<Class<?>>iterate(type, Objects::nonNull, Class::getSuperclass)
                .flatMap(owner -> Stream.of(owner.getDeclaredMethods()))
                .filter(method -> method.getDeclaringClass() == type || !Modifier.isStatic(method.getModifiers()));
    }

    private static List<Class<?>> productsOf(Class<?> type) {
        return Stream.<Class<?>>concat(
                        Stream.of(type.getDeclaredMethods())
                                .filter(method -> method.isAnnotationPresent(Produces.class))
                                .map(Method::getReturnType),
                        Stream.of(type.getDeclaredFields())
                                .filter(field -> field.isAnnotationPresent(Produces.class))
                                .map(Field::getType))
                .toList();
    }
}
