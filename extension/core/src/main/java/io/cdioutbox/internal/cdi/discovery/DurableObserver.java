package io.cdioutbox.internal.cdi.discovery;

import static java.lang.System.Logger.Level.ERROR;

import io.cdioutbox.Batch;
import io.cdioutbox.Durable;
import io.cdioutbox.EventType;
import io.cdioutbox.Ordering;
import io.cdioutbox.StoreId;
import io.cdioutbox.internal.handler.Pacing;
import io.cdioutbox.internal.observer.ObserverCaller;
import io.cdioutbox.internal.observer.ObserverDeclaration;
import io.cdioutbox.internal.observer.ReplacementObserver;
import io.cdioutbox.internal.publish.Publisher;
import io.cdioutbox.internal.publish.Route;
import jakarta.enterprise.inject.Specializes;
import jakarta.enterprise.inject.spi.ObserverMethod;
import jakarta.enterprise.inject.spi.ProcessObserverMethod;
import jakarta.enterprise.inject.spi.configurator.ObserverMethodConfigurator;
import java.lang.reflect.Method;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.lang.reflect.TypeVariable;
import java.lang.reflect.WildcardType;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** An observer method with {@link Durable} on it, as the application declared it. */
public final class DurableObserver {
    private static final System.Logger LOG = System.getLogger(DurableObserver.class.getName());
    /** Well before plain observers, which may throw or change the event. Weld sorts {@code MIN_VALUE} last. */
    private static final int REPLACEMENT_PRIORITY = -1_000_000;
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

    /** Calls the method, and throws unless it ran to its end. */
    public void invoke(Object event) {
        invoker.invoke(event);
    }

    public ObserverDeclaration declaration() {
        return declaration;
    }

    public ObserverMethod<?> original() {
        return declaration.original();
    }

    public Durable durable() {
        return durable;
    }

    public Class<?> beanClass() {
        return original().getBeanClass();
    }

    public boolean takesBatches() {
        return rawClass(original().getObservedType()) == Batch.class;
    }

    /** The observed type, or that of the events in an observed batch. */
    public Type eventType() {
        return eventType;
    }

    public Class<?> eventClass() {
        return rawClass(eventType);
    }

    public String name() {
        return durable.name().isEmpty() ? defaultName(eventClass().getSimpleName()) : durable.name();
    }

    /** The default names that it had under the former names of its event class, which {@link EventType} lists. */
    public List<String> namesBeforeEventWasRenamed() {
        EventType type = eventClass().getAnnotation(EventType.class);
        if (type == null || !durable.name().isEmpty()) {
            return List.of();
        }
        return Stream.concat(Stream.of(type.name()), Arrays.stream(type.aliases()))
                .filter(former -> former.contains("."))
                .map(former -> defaultName(former.replaceAll(".*[.$]", "")))
                .toList();
    }

    public boolean hasNamedQueue() {
        return !durable.queue().isEmpty();
    }

    public String queue() {
        return hasNamedQueue()
                ? durable.queue()
                : queueClass.getName() + store().map(id -> '@' + id.name()).orElse("");
    }

    /** The store that it names. Its default queue is its own then, so that the bean's other handlers never wait for that store. */
    public Optional<StoreId> store() {
        return durable.store().isEmpty() ? Optional.empty() : Optional.of(StoreId.named(durable.store()));
    }

    /** {@code AUTO} only in a bean's own queue, where each event's class decides. */
    public Ordering ordering() {
        return durable.ordering() == Ordering.AUTO && hasNamedQueue() ? Ordering.FIFO : durable.ordering();
    }

    /** Throws {@link IllegalArgumentException} with the remedy if its key and its ordering do not fit its event. */
    public Route route() {
        return new Route(name(), queue(), eventType, eventClass(), ordering(), durable.key());
    }

    /** Its name and its aliases. */
    public List<String> declaredNames() {
        return Stream.concat(Stream.of(name()), Stream.of(durable.aliases())).toList();
    }

    /** Makes the observer that takes this one's place during {@code fire}, and stores the event. */
    public <T> ObserverMethod<T> replacement(Supplier<Publisher> publisher) {
        String name = name();
        return new ReplacementObserver<>(
                original(),
                eventType,
                REPLACEMENT_PRIORITY + declaration.priorityWithin(PRIORITY_RANGE),
                fired -> publisher.get().observe(name, fired));
    }

    /** Its place in the source, for messages. */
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

    /** Configures an asynchronous observer of the same events, which only reports that {@code fireAsync} was used. */
    public void refuseAsync(ObserverMethodConfigurator<?> observer) {
        observer.beanClass(beanClass())
                .observedType(eventType)
                .qualifiers(original().getObservedQualifiers())
                .async(true)
                .notifyWith(unused -> reportFireAsync());
    }

    /** Logs as well as throws, since few callers look at the result of {@code fireAsync}. */
    private void reportFireAsync() {
        String problem = this + " is @Durable, and gets no event that is fired with fireAsync, which has no"
                + " transaction. Use fire: the handler runs on another thread anyway.";
        LOG.log(ERROR, problem);
        throw new IllegalStateException(problem);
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

    /** The time between two calls that its {@code rate} asks for. Empty if it gives no rate, or a bad one. */
    public Optional<Duration> interval() {
        try {
            return durable().rate().isEmpty()
                    ? Optional.empty()
                    : Optional.of(Pacing.intervalOf(durable().rate()));
        } catch (IllegalArgumentException reportedByTheChecks) {
            return Optional.empty();
        }
    }
}
