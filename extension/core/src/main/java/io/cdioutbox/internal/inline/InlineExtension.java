package io.cdioutbox.internal.inline;

import io.cdioutbox.Durable;
import io.cdioutbox.Inline;
import io.cdioutbox.internal.context.Beans;
import io.cdioutbox.internal.context.ContextPropagation;
import io.cdioutbox.internal.inline.InlineRunner.InlineEvent;
import io.cdioutbox.internal.observer.ObserverCaller;
import io.cdioutbox.internal.observer.ObserverDeclaration;
import io.cdioutbox.internal.observer.ReplacementObserver;
import io.cdioutbox.internal.platform.Platform;
import io.cdioutbox.internal.runtime.Feature;
import io.cdioutbox.internal.settings.CoreSettings;
import io.cdioutbox.internal.settings.Settings;
import jakarta.annotation.Priority;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.context.Dependent;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.event.ObservesAsync;
import jakarta.enterprise.event.Reception;
import jakarta.enterprise.event.TransactionPhase;
import jakarta.enterprise.inject.spi.AfterBeanDiscovery;
import jakarta.enterprise.inject.spi.AfterTypeDiscovery;
import jakarta.enterprise.inject.spi.AnnotatedMethod;
import jakarta.enterprise.inject.spi.Bean;
import jakarta.enterprise.inject.spi.BeanManager;
import jakarta.enterprise.inject.spi.BeforeBeanDiscovery;
import jakarta.enterprise.inject.spi.Extension;
import jakarta.enterprise.inject.spi.ObserverMethod;
import jakarta.enterprise.inject.spi.ProcessAnnotatedType;
import jakarta.enterprise.inject.spi.ProcessInjectionTarget;
import jakarta.enterprise.inject.spi.ProcessManagedBean;
import jakarta.enterprise.inject.spi.ProcessObserverMethod;
import jakarta.enterprise.inject.spi.ProcessSessionBean;
import jakarta.enterprise.inject.spi.WithAnnotations;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds the {@link Inline} observers and replaces each with two observers, so that CDI still resolves types and
 * qualifiers. The first runs after the plain observers, and only adds the inline observer to a list. The second runs
 * after all of those, and passes that list to the {@link InlineRunner} unless another has done so.
 */
public class InlineExtension implements Extension, Feature {
    private static final int COLLECTING_PRIORITY = 1_000_000_000;
    private static final int PRIORITY_RANGE = 100_000_000;
    private static final ThreadLocal<@Nullable List<InlineObserver>> COLLECTED = new ThreadLocal<>();

    private final List<InlineObserver> observers = new CopyOnWriteArrayList<>();
    private final List<String> nonObservers = new CopyOnWriteArrayList<>();
    private final Set<Class<?>> sessionBeans = ConcurrentHashMap.newKeySet();
    private volatile boolean used;
    private volatile InlineRunner.Mode mode = InlineRunner.Mode.FAIL_FAST;
    private volatile @Nullable Bean<?> suspender;
    private volatile @Nullable Bean<?> proxiedExecutor;
    private volatile @Nullable InlineRunner runner;

    void addTypes(@Observes BeforeBeanDiscovery event) {
        event.addAnnotatedType(TransactionSuspender.class, TransactionSuspender.class.getName())
                .add(Dependent.Literal.INSTANCE);
        event.addAnnotatedType(ProxiedExecutor.class, ProxiedExecutor.class.getName())
                .add(ApplicationScoped.Literal.INSTANCE);
        Boundary.INTERCEPTORS.forEach(type -> event.addAnnotatedType(type, type.getName()));
    }

    void findUse(@Observes @WithAnnotations(Inline.class) ProcessAnnotatedType<?> event) {
        used = true;
    }

    /** An application without inline observers does not pay for the interceptors. */
    void disableInterceptors(@Observes AfterTypeDiscovery event) {
        if (!used) {
            // Not removeAll: Weld's iterator throws when it removes the last interceptor.
            Boundary.INTERCEPTORS.forEach(event.getInterceptors()::remove);
        }
    }

    <T> void watch(@Observes @Priority(ObserverCaller.WATCH_PRIORITY) ProcessInjectionTarget<T> event) {
        ObserverCaller.watch(event, Inline.class);
    }

    void findBean(@Observes ProcessManagedBean<?> event) {
        Class<?> beanClass = event.getBean().getBeanClass();
        if (beanClass == TransactionSuspender.class) {
            suspender = event.getBean();
        }
        if (beanClass == ProxiedExecutor.class) {
            proxiedExecutor = event.getBean();
        }
        if (event instanceof ProcessSessionBean) {
            sessionBeans.add(beanClass);
        }
        for (AnnotatedMethod<?> method : event.getAnnotatedBeanClass().getMethods()) {
            if (method.isAnnotationPresent(Inline.class) && !isObserver(method)) {
                nonObservers.add(
                        beanClass.getName() + '#' + method.getJavaMember().getName()
                                + ": it is @Inline, but no observer. Put @Observes on its event parameter.");
            }
        }
    }

    private static boolean isObserver(AnnotatedMethod<?> method) {
        return method.getParameters().stream()
                .anyMatch(parameter -> parameter.isAnnotationPresent(Observes.class)
                        || parameter.isAnnotationPresent(ObservesAsync.class));
    }

    <T> void replace(@Observes ProcessObserverMethod<T, ?> event, BeanManager beans) {
        ObserverDeclaration declared = ObserverDeclaration.of(event).orElse(null);
        if (declared == null || !declared.has(Inline.class)) {
            return;
        }
        var observer = new InlineObserver(declared, new ObserverCaller(declared, beans, sessionBeans::contains));
        observers.add(observer);
        if (!declared.has(Durable.class)) {
            event.configureObserverMethod()
                    .transactionPhase(TransactionPhase.IN_PROGRESS)
                    .reception(Reception.ALWAYS)
                    .priority(COLLECTING_PRIORITY + declared.priorityWithin(PRIORITY_RANGE))
                    .notifyWith(unused -> collect(observer));
        }
    }

    void addObservers(@Observes AfterBeanDiscovery event) {
        for (InlineObserver observer : observers) {
            ObserverMethod<?> original = observer.declared().original();
            event.addObserverMethod(new ReplacementObserver<>(
                    original,
                    original.getObservedType(),
                    COLLECTING_PRIORITY + PRIORITY_RANGE + 1,
                    context -> submit(context.getEvent())));
        }
    }

    /** Called once, before {@link #validate}. */
    public Feature configure(Platform platform, Settings settings, ContextPropagation contexts, BeanManager beans) {
        mode = InlineRunner.Mode.valueOf(
                settings.get(CoreSettings.INLINE_MODE).toUpperCase(Locale.ROOT).replace('-', '_'));
        if (!observers.isEmpty()) {
            runner = new InlineRunner(
                    platform,
                    mode,
                    contexts,
                    Beans.reference(suspender, TransactionSuspender.class, beans)::run,
                    Beans.reference(proxiedExecutor, ProxiedExecutor.class, beans)::run);
        }
        return this;
    }

    @Override
    public List<String> validate() {
        return Stream.concat(
                        nonObservers.stream(),
                        observers.stream()
                                .flatMap(observer -> observer.problems(mode == InlineRunner.Mode.PARALLEL).stream()))
                .sorted()
                .toList();
    }

    private static void collect(InlineObserver observer) {
        List<InlineObserver> collected = COLLECTED.get();
        if (collected == null) {
            collected = new ArrayList<>();
            COLLECTED.set(collected);
        }
        collected.add(observer);
    }

    private void submit(Object event) {
        List<InlineObserver> collected = COLLECTED.get();
        COLLECTED.remove();
        if (collected == null) {
            return;
        }
        InlineRunner current = runner;
        if (current == null) {
            throw new IllegalStateException("The application is not deployed yet: fire from its Startup event on.");
        }
        current.add(new InlineEvent(event, collected));
    }
}
