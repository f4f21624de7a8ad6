package io.cdioutbox.internal.observer;

import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.context.Dependent;
import jakarta.enterprise.context.RequestScoped;
import jakarta.enterprise.event.TransactionPhase;
import jakarta.enterprise.inject.spi.AnnotatedMethod;
import jakarta.enterprise.inject.spi.Bean;
import jakarta.enterprise.inject.spi.ObserverMethod;
import jakarta.enterprise.inject.spi.ProcessObserverMethod;
import jakarta.enterprise.inject.spi.ProcessSyntheticObserverMethod;
import jakarta.inject.Singleton;
import java.lang.annotation.Annotation;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Future;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** An observer method as the application declared it. EJB annotations are matched by name, since EJB may be absent. */
public record ObserverDeclaration(ObserverMethod<?> original, AnnotatedMethod<?> annotated) {
    private static final Set<Class<?>> SCOPES_OF_ANY_THREAD =
            Set.of(ApplicationScoped.class, RequestScoped.class, Dependent.class, Singleton.class);

    /** Empty for an observer that an extension has added. */
    public static Optional<ObserverDeclaration> of(ProcessObserverMethod<?, ?> event) {
        return Optional.<AnnotatedMethod<?>>ofNullable(
                        event instanceof ProcessSyntheticObserverMethod ? null : event.getAnnotatedMethod())
                .map(method -> new ObserverDeclaration(event.getObserverMethod(), method));
    }

    public Method method() {
        return annotated.getJavaMember();
    }

    public boolean has(Class<? extends Annotation> annotation) {
        return annotated.isAnnotationPresent(annotation);
    }

    public boolean takes(Class<?> parameter) {
        return List.of(method().getParameterTypes()).contains(parameter);
    }

    public int priorityWithin(int range) {
        return Math.max(-range, Math.min(original.getPriority(), range));
    }

    /** Whether its {@code during} is left out, or is {@code AFTER_SUCCESS}. */
    public boolean mayFollowCommit() {
        TransactionPhase phase = original.getTransactionPhase();
        return phase == TransactionPhase.IN_PROGRESS || phase == TransactionPhase.AFTER_SUCCESS;
    }

    /**
     * The scope that must be active. It is {@code Dependent} for a static method, and for an observer that an extension
     * has configured, whose bean is unknown.
     */
    public Class<? extends Annotation> scope() {
        Bean<?> bean = original.getDeclaringBean();
        return bean == null || Modifier.isStatic(method().getModifiers()) ? Dependent.class : bean.getScope();
    }

    /** Whether a request context is all that its scope needs. */
    public boolean runsOnAnyThread() {
        return SCOPES_OF_ANY_THREAD.contains(scope());
    }

    /** EJB, Concurrency and MicroProfile each have an annotation of this name. */
    public boolean isAsynchronous() {
        return effective()
                        .anyMatch(annotation ->
                                annotation.annotationType().getSimpleName().equals("Asynchronous"))
                || descriptors().anyMatch(EjbDescriptor::isAsynchronous);
    }

    public boolean returnsFuture() {
        Class<?> result = method().getReturnType();
        return Future.class.isAssignableFrom(result) || CompletionStage.class.isAssignableFrom(result);
    }

    /** Every transaction type that an annotation or descriptor gives it, since servers differ in which one wins. */
    public List<String> transactionTypes() {
        return Stream.concat(
                        Stream.of("jakarta.transaction.Transactional", "jakarta.ejb.TransactionAttribute")
                                .map(this::valueOf),
                        descriptors().map(EjbDescriptor::transactionType))
                .flatMap(Optional::stream)
                .distinct()
                .toList();
    }

    public boolean managesItsTransactions() {
        return valueOf("jakarta.ejb.TransactionManagement").equals(Optional.of("BEAN"))
                || descriptors().anyMatch(EjbDescriptor::managesItsTransactions);
    }

    /** A sentence for a message, which names the descriptors that affect this method. It is empty if none does. */
    public String seeDescriptors() {
        return descriptors()
                .filter(EjbDescriptor::saysAnything)
                .map(descriptor -> " See its entry in " + descriptor.file() + '.')
                .collect(Collectors.joining());
    }

    private Stream<EjbDescriptor> descriptors() {
        return EjbDescriptor.of(original.getBeanClass(), method()).stream();
    }

    private Optional<String> valueOf(String annotationName) {
        return effective()
                .filter(annotation -> annotation.annotationType().getName().equals(annotationName))
                .findFirst()
                .map(annotation -> member(annotation, "value"));
    }

    static String member(Annotation annotation, String name) {
        try {
            return String.valueOf(annotation.annotationType().getMethod(name).invoke(annotation));
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException(annotation + " has no " + name, e);
        }
    }

    /** The annotations that apply to the method, in order of precedence, with those of stereotypes and bindings. */
    private Stream<Annotation> effective() {
        var seen = new HashSet<Class<?>>();
        return Stream.of(
                        annotated.getAnnotations(),
                        List.of(original.getBeanClass().getAnnotations()),
                        annotated.getDeclaringType().getAnnotations())
                .flatMap(annotations -> withInherited(annotations, seen).stream());
    }

    private static List<Annotation> withInherited(Collection<Annotation> annotations, Set<Class<?>> seen) {
        var all = new ArrayList<>(annotations);
        for (Annotation annotation : annotations) {
            if (seen.add(annotation.annotationType())) {
                all.addAll(withInherited(List.of(annotation.annotationType().getAnnotations()), seen));
            }
        }
        return all;
    }
}
