package io.cdioutbox.internal.cdi.discovery;

import io.cdioutbox.ContextPropagator;
import io.cdioutbox.Durable;
import io.cdioutbox.EventType;
import io.cdioutbox.Published;
import io.cdioutbox.Store;
import io.cdioutbox.Tenants;
import io.cdioutbox.Upcaster;
import io.cdioutbox.internal.context.Beans;
import io.cdioutbox.internal.platform.Platform;
import io.cdioutbox.internal.publish.KitFeature;
import io.cdioutbox.spi.ArchiveSink;
import io.cdioutbox.spi.EventSerializer;
import io.cdioutbox.spi.LeaseProvider;
import io.cdioutbox.spi.OutboxClock;
import io.cdioutbox.spi.WakeSignal;
import jakarta.enterprise.inject.Default;
import jakarta.enterprise.inject.spi.Annotated;
import jakarta.enterprise.inject.spi.AnnotatedMember;
import jakarta.enterprise.inject.spi.Bean;
import jakarta.enterprise.inject.spi.BeanManager;
import jakarta.json.bind.JsonbConfig;
import java.lang.annotation.Annotation;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The classes, beans and observers that the extension has seen. They are collected during discovery, because in an EAR
 * no later look-up reaches every module. The container may call it from several threads.
 */
public final class Discovery {
    public static final Set<Class<?>> PLUG_INS = Set.of(
            ArchiveSink.class,
            ContextPropagator.class,
            EventSerializer.class,
            JsonbConfig.class,
            KitFeature.class,
            LeaseProvider.class,
            OutboxClock.class,
            Platform.class,
            Tenants.class,
            Upcaster.class,
            WakeSignal.class);

    private final List<DurableObserver> observers = new ArrayList<>();
    private final List<DeclaredHandler> otherHandlers = new ArrayList<>();
    private final Set<Class<?>> publishedClasses = new HashSet<>();
    private final Set<Class<?>> types = new HashSet<>();
    private final Set<Class<?>> eventTypes = new HashSet<>();
    private final Map<Class<?>, List<Method>> durableMethods = new HashMap<>();
    private final Set<Object> enabled = new HashSet<>();
    private final List<Bean<?>> plugIns = new ArrayList<>();
    private final Set<String> beanClasses = new HashSet<>();
    private final Set<Class<?>> sessionBeans = new HashSet<>();
    private final Set<StoreUse> storeUses = new LinkedHashSet<>();
    private final Set<ClassLoader> loaders = new HashSet<>();

    /**
     * A {@link Store} qualifier in the application.
     *
     * @param place its member, for messages
     */
    public record StoreUse(String store, String place, boolean onObserver) {}

    public synchronized void addStoreUses(Set<Annotation> qualifiers, String place, boolean onObserver) {
        for (Annotation qualifier : qualifiers) {
            if (qualifier instanceof Store store) {
                storeUses.add(new StoreUse(store.value(), place, onObserver));
            }
        }
    }

    public synchronized List<StoreUse> storeUses() {
        return List.copyOf(storeUses);
    }

    public synchronized void addObserver(DurableObserver observer) {
        observers.add(observer);
    }

    public synchronized void addType(Class<?> type) {
        types.add(type);
        if (type.isAnnotationPresent(EventType.class)) {
            eventTypes.add(type);
        }
        if (type.isAnnotationPresent(Published.class)) {
            publishedClasses.add(type);
        }
    }

    /** Adds a class that a scan or a setting has revealed. */
    public synchronized void addPublishedClass(Class<?> type) {
        publishedClasses.add(type);
    }

    public synchronized Set<Class<?>> publishedClasses() {
        return Set.copyOf(publishedClasses);
    }

    /** Adds a handler that is no observer method. */
    public synchronized void addHandler(DeclaredHandler handler) {
        otherHandlers.add(handler);
    }

    public synchronized void addEnabled(Annotated source) {
        enabled.add(elementOf(source));
    }

    /** Whether a bean class or producer is neither specialized nor an alternative that is not selected. */
    public synchronized boolean isEnabled(Annotated source) {
        return enabled.contains(elementOf(source));
    }

    private static Object elementOf(Annotated source) {
        return source instanceof AnnotatedMember<?> producer ? producer.getJavaMember() : source.getBaseType();
    }

    public synchronized void addBean(Bean<?> bean) {
        if (!Collections.disjoint(bean.getTypes(), PLUG_INS)) {
            plugIns.add(bean);
        }
    }

    public synchronized void addSessionBean(Class<?> beanClass) {
        sessionBeans.add(beanClass);
    }

    public synchronized boolean hasSessionBeans() {
        return !sessionBeans.isEmpty();
    }

    public synchronized boolean isSessionBean(Class<?> beanClass) {
        return sessionBeans.contains(beanClass);
    }

    public synchronized void addBeanClass(Class<?> beanClass) {
        beanClasses.add(beanClass.getName());
        Optional.ofNullable(beanClass.getClassLoader()).ifPresent(loaders::add);
        List<Method> methods = DurableMethods.of(beanClass);
        if (!methods.isEmpty()) {
            durableMethods.put(beanClass, methods);
        }
    }

    public synchronized List<DurableObserver> observers() {
        return observers.stream()
                .sorted(Comparator.comparing(DurableObserver::name))
                .toList();
    }

    /** The observers and all other handlers. */
    public synchronized List<DeclaredHandler> handlers() {
        return Stream.concat(observers.stream(), otherHandlers.stream())
                .sorted(Comparator.comparing(DeclaredHandler::name))
                .toList();
    }

    /** The class loaders of the beans. In an EAR they show which modules this CDI container covers. */
    public synchronized Set<ClassLoader> loaders() {
        return Set.copyOf(loaders);
    }

    /** Whether CDI has scanned a class, whether or not it became a bean. */
    public synchronized boolean hasSeen(Class<?> type) {
        return types.contains(type);
    }

    public synchronized Set<String> beanClassNames() {
        return Set.copyOf(beanClasses);
    }

    public synchronized Set<Class<?>> eventTypes() {
        return Set.copyOf(eventTypes);
    }

    /** For each bean class, the methods that it declares or inherits with {@link Durable} on them. */
    public synchronized Map<Class<?>, List<Method>> durableMethods() {
        return Map.copyOf(durableMethods);
    }

    /** All of the application's beans of a type, in an order that is the same on every node. */
    public <T> List<T> all(Class<T> type, BeanManager beans) {
        return beansOf(type)
                .sorted(Comparator.comparing(bean -> bean.getBeanClass().getName()))
                .map(bean -> Beans.reference(bean, type, beans))
                .toList();
    }

    /** The application's default bean of a type. Throws if there are several, and no alternative wins. */
    public <T> Optional<T> one(Class<T> type, BeanManager beans) {
        Set<Bean<?>> candidates = beansOf(type)
                .filter(bean -> bean.getQualifiers().contains(Default.Literal.INSTANCE))
                .collect(Collectors.toSet());
        return Optional.<Bean<?>>ofNullable(beans.resolve(candidates)).map(bean -> Beans.reference(bean, type, beans));
    }

    /** Whether the application has a bean of a type, with any qualifier. */
    public boolean has(Class<?> type) {
        return beansOf(type).findAny().isPresent();
    }

    private synchronized Stream<Bean<?>> beansOf(Class<?> type) {
        return List.copyOf(plugIns).stream().filter(bean -> bean.getTypes().contains(type));
    }
}
