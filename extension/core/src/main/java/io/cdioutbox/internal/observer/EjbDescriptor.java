package io.cdioutbox.internal.observer;

import io.cdioutbox.internal.classpath.ClassPathEntry;
import io.cdioutbox.internal.classpath.Descriptor;
import java.lang.reflect.Method;
import java.lang.reflect.Type;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What one {@code ejb-jar.xml} says of one method of the session beans with the given names. */
record EjbDescriptor(String file, Descriptor xml, Set<String> ejbNames, Method method) {
    private static final String STANDARD = "ejb-jar.xml";

    /** WildFly's own descriptor, which has the same elements. */
    private static final String WILDFLY = "jboss-ejb3.xml";

    /** The descriptors of the module that a bean class is in. */
    static List<EjbDescriptor> of(Class<?> beanClass, Method method) {
        return ClassPathEntry.of(beanClass).stream()
                .flatMap(entry -> (entry.isOnWildFly() ? Stream.of(STANDARD, WILDFLY) : Stream.of(STANDARD))
                        .flatMap(file -> find(file, entry, beanClass).stream()
                                .map(xml -> new EjbDescriptor(file, xml, namesOf(beanClass, xml), method))))
                .filter(descriptor -> !descriptor.ejbNames().isEmpty())
                .toList();
    }

    /**
     * Tries the class path first: Liberty reads a WAR's libraries from a cache, but has the WAR's root on the class
     * path.
     */
    private static Optional<Descriptor> find(String file, ClassPathEntry entry, Class<?> beanClass) {
        return Optional.ofNullable(beanClass.getResource("/WEB-INF/" + file))
                .flatMap(Descriptor::read)
                .or(() -> entry.isInWar() ? entry.webInf(file) : entry.metaInf(file));
    }

    private static Set<String> namesOf(Class<?> beanClass, Descriptor xml) {
        Stream<String> annotated = Stream.of(beanClass.getAnnotations())
                .filter(annotation ->
                        annotation.annotationType().getName().matches("jakarta\\.ejb\\.(Stateless|Stateful|Singleton)"))
                .map(annotation -> ObserverDeclaration.member(annotation, "name"))
                .map(name -> name.isEmpty() ? beanClass.getSimpleName() : name);
        Stream<String> declared = xml.all("session").stream()
                .filter(session -> session.text("ejb-class").equals(beanClass.getName()))
                .map(session -> session.text("ejb-name"));
        return Stream.concat(annotated, declared).collect(Collectors.toSet());
    }

    boolean saysAnything() {
        return isAsynchronous() || managesItsTransactions() || transactionType().isPresent();
    }

    boolean isAsynchronous() {
        return sessions()
                .flatMap(session -> session.all("async-method").stream())
                .anyMatch(this::selectsMethod);
    }

    boolean managesItsTransactions() {
        return sessions().anyMatch(session -> session.text("transaction-type").equalsIgnoreCase("Bean"));
    }

    /** The attribute of the most specific entry, spelt as in the annotation. */
    Optional<String> transactionType() {
        record Entry(Descriptor selector, String attribute) {}
        return xml.all("container-transaction").stream()
                .flatMap(group -> group.all("method").stream()
                        .map(selector -> new Entry(selector, group.text("trans-attribute"))))
                .filter(entry -> selectsBean(entry.selector()) && selectsMethod(entry.selector()))
                .max(Comparator.comparingInt(entry -> precedence(entry.selector())))
                .map(entry ->
                        entry.attribute().replaceAll("([a-z])([A-Z])", "$1_$2").toUpperCase(Locale.ROOT));
    }

    private Stream<Descriptor> sessions() {
        return xml.all("session").stream().filter(this::selectsBean);
    }

    private boolean selectsBean(Descriptor selector) {
        String name = selector.text("ejb-name");
        return name.equals("*") || ejbNames.contains(name);
    }

    /** CDI calls an observer through the local view. */
    private boolean selectsMethod(Descriptor selector) {
        List<String> parameters = selector.all("method-param").stream()
                .map(parameter -> parameter.text().replace('$', '.'))
                .toList();
        List<String> own = Stream.of(method.getParameterTypes())
                .map(Type::getTypeName)
                .map(name -> name.replace('$', '.'))
                .toList();
        return List.of("", "Local").contains(selector.text("method-intf"))
                && List.of("*", method.getName()).contains(selector.text("method-name"))
                && (selector.all("method-params").isEmpty() || parameters.equals(own));
    }

    private static int precedence(Descriptor selector) {
        return (selector.text("ejb-name").equals("*") ? 0 : 8)
                + (selector.all("method-params").isEmpty() ? 0 : 4)
                + (selector.text("method-name").equals("*") ? 0 : 2)
                + (selector.text("method-intf").isEmpty() ? 0 : 1);
    }
}
