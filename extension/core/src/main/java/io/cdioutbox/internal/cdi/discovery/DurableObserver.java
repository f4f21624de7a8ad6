package io.cdioutbox.internal.cdi.discovery;

import io.cdioutbox.Batch;
import io.cdioutbox.Durable;
import io.cdioutbox.EventType;
import io.cdioutbox.internal.observer.ObserverCaller;
import io.cdioutbox.internal.observer.ObserverDeclaration;
import io.cdioutbox.internal.observer.ReplacementObserver;
import io.cdioutbox.internal.publish.Publisher;
import jakarta.enterprise.inject.Specializes;
import jakarta.enterprise.inject.spi.ObserverMethod;
import jakarta.enterprise.inject.spi.ProcessObserverMethod;
import java.lang.annotation.Annotation;
import java.lang.reflect.Method;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.lang.reflect.TypeVariable;
import java.lang.reflect.WildcardType;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** An observer method with {@link Durable} on it, as the application declared it. */
public final class DurableObserver extends DeclaredHandler {
    /** Within this range, handlers keep the order of their own priorities. */
    private static final int PRIORITY_RANGE = 100_000;

    private final ObserverDeclaration declaration;
    private final ObserverCaller invoker;
    private final Durable durable;
    private final Class<?> nameClass;
    private final Class<?> queueClass;
    private final Type eventType;

    private DurableObserver(ObserverDeclaration declaration, ObserverCaller invoker) {
        this.declaration = declaration;
        this.invoker = invoker;
        this.durable = declaration.annotated().getAnnotation(Durable.class);
        this.nameClass = topmostClassWith(method -> DurableMethods.isOrOverrides(declaration.method(), method));
        this.queueClass = topmostClassWith(method -> true);
        Type observed = original().getObservedType();
        if (!takesBatches()) {
            eventType = observed;
        } else {
            eventType = observed instanceof ParameterizedType batch
                    ? bound(batch.getActualTypeArguments()[0])
                    : Object.class;
        }
    }

    public static Optional<DurableObserver> of(
            ProcessObserverMethod<?, ?> event, Function<ObserverDeclaration, ObserverCaller> invokers) {
        return ObserverDeclaration.of(event)
                .filter(found -> found.has(Durable.class))
                .map(found -> new DurableObserver(found, invokers.apply(found)));
    }

    @Override
    public void invoke(Object event) {
        invoker.invoke(event);
    }

    public ObserverDeclaration declaration() {
        return declaration;
    }

    public ObserverMethod<?> original() {
        return declaration.original();
    }

    @Override
    public Durable durable() {
        return durable;
    }

    @Override
    public Class<?> beanClass() {
        return original().getBeanClass();
    }

    @Override
    public boolean takesBatches() {
        return rawClass(original().getObservedType()) == Batch.class;
    }

    @Override
    public Type eventType() {
        return eventType;
    }

    @Override
    public Class<?> eventClass() {
        return rawClass(eventType);
    }

    @Override
    public Set<Annotation> qualifiers() {
        return original().getObservedQualifiers();
    }

    @Override
    public String name() {
        return durable.name().isEmpty() ? defaultName(eventClass().getSimpleName()) : durable.name();
    }

    @Override
    public List<String> formerNames() {
        EventType type = eventClass().getAnnotation(EventType.class);
        if (type == null || !durable.name().isEmpty()) {
            return List.of();
        }
        return Stream.concat(Stream.of(type.name()), Arrays.stream(type.aliases()))
                .filter(former -> former.contains("."))
                .map(former -> defaultName(former.replaceAll(".*[.$]", "")))
                .toList();
    }

    @Override
    public String queue() {
        return hasNamedQueue()
                ? durable.queue()
                : queueClass.getName() + store().map(id -> '@' + id.name()).orElse("");
    }

    @Override
    public List<String> declaredNames() {
        return Stream.concat(Stream.of(name()), Stream.of(durable.aliases())).toList();
    }

    /** Makes the observer that takes this one's place during {@code fire}, and stores the event. */
    public <T> ObserverMethod<T> replacement(Supplier<Publisher> publisher) {
        String name = name();
        return new ReplacementObserver<>(
                original(), eventType, STORING_PRIORITY + declaration.priorityWithin(PRIORITY_RANGE), fired -> publisher
                        .get()
                        .observe(name, fired));
    }

    @Override
    public String toString() {
        return signature(beanClass(), eventClass().getSimpleName());
    }

    private String defaultName(String eventName) {
        return signature(nameClass, eventName);
    }

    private String signature(Class<?> owner, String eventName) {
        return owner.getName() + '#' + declaration.method().getName() + '(' + eventName + ')';
    }

    /**
     * Finds the topmost class with such a handler, among the bean and the beans that it specializes. Default names and
     * queues come from that class, so a backlog survives when a specializing bean is added or removed.
     */
    private Class<?> topmostClassWith(Predicate<Method> handler) {
        Class<?> type = beanClass();
        while (type.isAnnotationPresent(Specializes.class)
                && DurableMethods.of(type.getSuperclass()).stream().anyMatch(handler)) {
            type = type.getSuperclass();
        }
        return type;
    }

    private static Type bound(Type type) {
        if (type instanceof WildcardType wildcard) {
            return bound(wildcard.getUpperBounds()[0]);
        }
        return type instanceof TypeVariable<?> variable ? bound(variable.getBounds()[0]) : type;
    }

    private static Class<?> rawClass(Type type) {
        Type bound = bound(type);
        if (bound instanceof ParameterizedType generic) {
            return rawClass(generic.getRawType());
        }
        return bound instanceof Class<?> plain ? plain : Object[].class;
    }
}
