package io.cdioutbox.internal.classpath;

import jakarta.enterprise.context.Dependent;
import jakarta.enterprise.context.NormalScope;
import jakarta.enterprise.inject.Alternative;
import jakarta.enterprise.inject.Stereotype;
import jakarta.enterprise.inject.Vetoed;
import jakarta.inject.Inject;
import jakarta.inject.Scope;
import java.lang.annotation.Annotation;
import java.lang.reflect.Modifier;
import java.net.URL;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** CDI's rules for whether a server makes a bean of one class, given the {@code beans.xml} of its archive. */
public final class BeanRules {
    private static final Set<String> SESSION_BEANS =
            Set.of("jakarta.ejb.Stateless", "jakarta.ejb.Stateful", "jakarta.ejb.Singleton");

    private final Class<?> type;
    private final Optional<Descriptor> beansXml;

    /**
     * {@code unpackaged} lists the source files that a build would package as {@code beans.xml}. They need not exist.
     */
    public BeanRules(Class<?> type, List<URL> unpackaged) {
        this.type = type;
        this.beansXml = ClassPathEntry.of(type)
                .flatMap(entry -> entry.isWarClasses()
                        ? entry.webInf("beans.xml").or(() -> entry.metaInf("beans.xml"))
                        : entry.metaInf("beans.xml"))
                .or(() -> unpackaged.stream()
                        .flatMap(file -> Descriptor.read(file).stream())
                        .findFirst());
    }

    /** Whether the application clearly does not want it as a bean, or wants it only as a selected alternative. */
    public boolean isLeftOut() {
        return Modifier.isAbstract(type.getModifiers())
                || type.getCanonicalName() == null
                || type.isAnnotationPresent(Vetoed.class)
                || type.getPackage().isAnnotationPresent(Vetoed.class)
                || type.isAnnotationPresent(Alternative.class)
                || mode().equals("none")
                || elements("exclude").stream().anyMatch(filter -> excludes(filter.attribute("name")));
    }

    public boolean hasBeansXml() {
        return beansXml.isPresent();
    }

    public boolean isDiscovered() {
        return hasBeanDefiningAnnotation()
                || (mode().equals("all") && (elements("trim").isEmpty() || hasAnnotationWith(Scope.class)));
    }

    /** Scopes are inherited, but not every server discovers a class by an inherited one. */
    public boolean hasBeanDefiningAnnotation() {
        return hasAnnotationWith(NormalScope.class)
                || hasAnnotationWith(Stereotype.class)
                || annotations().anyMatch(own -> own == Dependent.class || SESSION_BEANS.contains(own.getName()));
    }

    /** The constructors of an inner class all take its outer instance. */
    public boolean canBeInstantiated() {
        return (!type.isMemberClass() || Modifier.isStatic(type.getModifiers()))
                && Stream.of(type.getDeclaredConstructors())
                        .anyMatch(one -> one.getParameterCount() == 0 || one.isAnnotationPresent(Inject.class));
    }

    private boolean excludes(String filter) {
        return filter.endsWith(".**")
                ? type.getName().startsWith(filter.replace("**", ""))
                : filter.equals(type.getName()) || filter.equals(type.getPackageName() + ".*");
    }

    private String mode() {
        return beansXml.map(xml -> xml.attribute("bean-discovery-mode")).orElse("");
    }

    private List<Descriptor> elements(String name) {
        return beansXml.map(xml -> xml.all(name)).orElse(List.of());
    }

    private boolean hasAnnotationWith(Class<? extends Annotation> marker) {
        return annotations().anyMatch(own -> own.isAnnotationPresent(marker));
    }

    private Stream<Class<? extends Annotation>> annotations() {
        return Stream.of(type.getDeclaredAnnotations()).map(Annotation::annotationType);
    }
}
