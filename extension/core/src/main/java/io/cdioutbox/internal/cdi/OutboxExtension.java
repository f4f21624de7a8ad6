package io.cdioutbox.internal.cdi;

import static jakarta.interceptor.Interceptor.Priority.PLATFORM_AFTER;
import static jakarta.interceptor.Interceptor.Priority.PLATFORM_BEFORE;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.cdioutbox.Delivery;
import io.cdioutbox.Durable;
import io.cdioutbox.Outbox;
import io.cdioutbox.Store;
import io.cdioutbox.StoreId;
import io.cdioutbox.internal.cdi.broker.DestinationHandler;
import io.cdioutbox.internal.cdi.broker.Publications;
import io.cdioutbox.internal.cdi.discovery.Discovery;
import io.cdioutbox.internal.cdi.discovery.DurableObserver;
import io.cdioutbox.internal.cdi.validation.ModuleChecks;
import io.cdioutbox.internal.health.PublicHealth;
import io.cdioutbox.internal.observer.ObserverCaller;
import io.cdioutbox.internal.observer.ObserverDeclaration;
import io.cdioutbox.internal.platform.DataSourceChoice;
import io.cdioutbox.internal.platform.Platform;
import io.cdioutbox.internal.platform.detection.Platforms;
import io.cdioutbox.internal.publish.PendingRows;
import io.cdioutbox.internal.publish.SecondDataSource;
import io.cdioutbox.internal.runtime.OutboxRuntime;
import io.cdioutbox.internal.settings.Settings;
import jakarta.annotation.Priority;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.context.Initialized;
import jakarta.enterprise.event.Event;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.event.Shutdown;
import jakarta.enterprise.event.Startup;
import jakarta.enterprise.event.TransactionPhase;
import jakarta.enterprise.inject.Any;
import jakarta.enterprise.inject.Default;
import jakarta.enterprise.inject.spi.AfterBeanDiscovery;
import jakarta.enterprise.inject.spi.AfterDeploymentValidation;
import jakarta.enterprise.inject.spi.BeanManager;
import jakarta.enterprise.inject.spi.BeforeBeanDiscovery;
import jakarta.enterprise.inject.spi.BeforeShutdown;
import jakarta.enterprise.inject.spi.DeploymentException;
import jakarta.enterprise.inject.spi.Extension;
import jakarta.enterprise.inject.spi.InjectionPoint;
import jakarta.enterprise.inject.spi.ProcessAnnotatedType;
import jakarta.enterprise.inject.spi.ProcessBean;
import jakarta.enterprise.inject.spi.ProcessBeanAttributes;
import jakarta.enterprise.inject.spi.ProcessInjectionPoint;
import jakarta.enterprise.inject.spi.ProcessInjectionTarget;
import jakarta.enterprise.inject.spi.ProcessManagedBean;
import jakarta.enterprise.inject.spi.ProcessObserverMethod;
import jakarta.enterprise.inject.spi.ProcessProducerField;
import jakarta.enterprise.inject.spi.ProcessProducerMethod;
import jakarta.enterprise.inject.spi.ProcessSessionBean;
import jakarta.transaction.Status;
import java.lang.annotation.Annotation;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.lang.reflect.ParameterizedType;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Finds the {@link Durable} observers, puts observers that store the event in their place, and runs the outbox. */
public class OutboxExtension implements Extension {
    private final Discovery discovery = new Discovery();
    private volatile @Nullable Application application;
    private volatile @Nullable Map<String, String> kitSettings;
    private volatile @Nullable Publications publications;
    private volatile @Nullable Deployment deployment;
    private volatile Deployment.@Nullable Components components;
    private volatile String whyNotRunning = "The application is not deployed yet: fire from its Startup event on.";

    private record Application(ClassLoader loader, Platform server) {}

    /** The test kit's platform has the same settings, but it is a bean, and so comes too late to add observers. */
    public void runInTestKit(Map<String, String> settings) {
        kitSettings = Map.copyOf(settings);
    }

    void begin(@Observes BeforeBeanDiscovery event) {
        Platform server = Platforms.detect();
        ClassLoader loader = applicationLoader(server);
        application = new Application(loader, server);
        if (DataSourceChoice.unitsDiffer(loader)) {
            for (Class<?> type : List.of(
                    SecondDataSourceInterceptor.Required.class, SecondDataSourceInterceptor.RequiresNew.class)) {
                event.addAnnotatedType(type, type.getName());
            }
        }
    }

    void findType(@Observes ProcessAnnotatedType<?> event) {
        discovery.addType(event.getAnnotatedType().getJavaClass());
    }

    <T> void watch(@Observes @Priority(ObserverCaller.WATCH_PRIORITY) ProcessInjectionTarget<T> event) {
        ObserverCaller.watch(event, Durable.class);
    }

    void findEnabled(@Observes ProcessBeanAttributes<?> event) {
        Optional.ofNullable(event.getAnnotated()).ifPresent(discovery::addEnabled);
    }

    void findBean(@Observes ProcessBean<?> event) {
        boolean declared = event instanceof ProcessManagedBean
                || event instanceof ProcessProducerMethod
                || event instanceof ProcessProducerField;
        if (declared && !discovery.isEnabled(event.getAnnotated())) {
            return; // Weld fires ProcessBean for disabled beans too, but not ProcessBeanAttributes.
        }
        discovery.addBean(event.getBean());
        if (event instanceof ProcessSessionBean<?> session) {
            discovery.addSessionBean(session.getAnnotatedBeanClass().getJavaClass());
        }
        if (event instanceof ProcessManagedBean<?> managed) {
            discovery.addBeanClass(managed.getAnnotatedBeanClass().getJavaClass());
        }
    }

    /**
     * A handler's parameter gets the delivery itself, which it may keep. Other injection points get a {@link
     * CurrentDelivery}.
     */
    void findDeliveryParameter(@Observes ProcessInjectionPoint<?, Delivery> event) {
        if (event.getInjectionPoint().getMember() instanceof Method method
                && method.isAnnotationPresent(Durable.class)) {
            event.configureInjectionPoint().qualifiers(CurrentDelivery.Parameter.LITERAL);
        }
    }

    /** An event with no other qualifier than {@link Store} still reaches the observers that ask for {@code @Default}. */
    void findStoreUse(@Observes ProcessInjectionPoint<?, ?> event) {
        InjectionPoint point = event.getInjectionPoint();
        Set<Annotation> qualifiers = point.getQualifiers();
        if (qualifiers.stream().anyMatch(Store.class::isInstance)) {
            Member member = point.getMember();
            discovery.addStoreUses(qualifiers, member.getDeclaringClass().getName() + '#' + member.getName(), false);
            if (point.getType() instanceof ParameterizedType type
                    && type.getRawType() == Event.class
                    && qualifiers.size() == 1) {
                event.configureInjectionPoint().addQualifier(Default.Literal.INSTANCE);
            }
        }
    }

    void findStoreOnObserver(@Observes @Priority(PLATFORM_BEFORE - 1) ProcessObserverMethod<?, ?> event) {
        ObserverDeclaration.of(event)
                .ifPresent(observer -> discovery.addStoreUses(
                        observer.original().getObservedQualifiers(),
                        observer.original().getBeanClass().getName()
                                + '#'
                                + observer.method().getName(),
                        true));
    }

    /** Runs before other extensions, to see the observer as it was declared. */
    <T> void replaceObserver(
            @Observes @Priority(PLATFORM_BEFORE) ProcessObserverMethod<T, ?> event, BeanManager beans) {
        DurableObserver.of(event, found -> new ObserverCaller(found, beans, discovery::isSessionBean))
                .ifPresent(observer -> {
                    discovery.addObserver(observer);
                    if (observer.takesBatches()) {
                        // Its replacement observes another type. Weld logs a warning unless that is a new observer.
                        event.veto();
                    } else {
                        event.setObserverMethod(
                                observer.replacement(() -> components().publisher()));
                    }
                });
    }

    void addBeans(@Observes AfterBeanDiscovery event) {
        for (DurableObserver observer : discovery.observers()) {
            if (observer.takesBatches()) {
                event.addObserverMethod(observer.replacement(() -> components().publisher()));
            }
            if (!observer.original().isAsync()) {
                observer.refuseAsync(event.addObserverMethod());
            }
        }
        event.<PendingRows>addObserverMethod()
                .observedType(PendingRows.class)
                .transactionPhase(TransactionPhase.AFTER_SUCCESS)
                .notifyWith(context -> context.getEvent().afterSuccess());
        event.addBean()
                .types(Outbox.class, Object.class)
                .scope(ApplicationScoped.class)
                .createWith(unused -> new CdiOutbox(components().outboxes(), Optional.empty()));
        discovery.storeUses().stream().map(Discovery.StoreUse::store).distinct().forEach(store -> event.addBean()
                .id(Outbox.class.getName() + '@' + store)
                .types(Outbox.class, Object.class)
                .qualifiers(Store.Literal.of(store), Any.Literal.INSTANCE)
                .scope(ApplicationScoped.class)
                .createWith(unused -> new CdiOutbox(components().outboxes(), Optional.of(StoreId.named(store)))));
        event.addBean()
                .id(PublicHealth.class.getName())
                .types(PublicHealth.class, Object.class)
                .scope(ApplicationScoped.class)
                .createWith(unused -> components().outboxes().health());
        event.addBean()
                .id(CurrentDelivery.class.getName())
                .types(Delivery.class, Object.class)
                .createWith(unused -> new CurrentDelivery());
        event.addBean()
                .types(Delivery.class, Object.class)
                .qualifiers(CurrentDelivery.Parameter.LITERAL, Any.Literal.INSTANCE)
                .createWith(unused -> CurrentDelivery.get());
    }

    void addDestinations(@Observes AfterBeanDiscovery event) {
        ClassLoader loader = requireNonNull(application).loader();
        List<ClassLoader> modules = ModuleChecks.loadersWithBeans(loader, discovery);
        Settings settings = Settings.read(loader, modules, requireNonNullElse(kitSettings, Map.of()));
        // The test kit is given its classes, and its class path holds more than the application.
        if (kitSettings == null) {
            Publications.scan(modules, settings).forEach(discovery::addPublishedClass);
        }
        var found = new Publications(discovery, settings, modules, OutboxExtension.class);
        publications = found;
        for (DestinationHandler handler : found.handlers()) {
            event.addObserverMethod(handler.observer(() -> components().publisher()));
            handler.refuseAsync(event.addObserverMethod());
        }
        if (kitSettings == null) {
            found.guard(OutboxExtension.class, this::setRollbackOnly).ifPresent(event::addObserverMethod);
        }
    }

    /** Problems are reported here, since a server may go on serving an application whose {@code Startup} failed. */
    void validate(@Observes @Priority(PLATFORM_BEFORE) AfterDeploymentValidation event, BeanManager beans) {
        List<String> problems = deploy(requireNonNull(application), beans);
        if (!problems.isEmpty()) {
            event.addDeploymentProblem(new DeploymentException(
                    "The outbox cannot be deployed:\n  - " + String.join("\n  - ", problems) + "\n"));
        }
    }

    void beginStartup(@Observes @Priority(Integer.MIN_VALUE) Startup event) {
        runtime().ifPresent(OutboxRuntime::startupBegins);
    }

    /** Runs last, so that the time which the application's own observers take does not count. */
    void expectStartup(@Observes @Priority(Integer.MAX_VALUE) @Initialized(ApplicationScoped.class) Object event) {
        runtime().ifPresent(OutboxRuntime::expectStartup);
    }

    void start(@Observes @Priority(PLATFORM_AFTER + 1000) Startup event) {
        runtime().flatMap(OutboxRuntime::start).ifPresent(problem -> {
            throw new DeploymentException(problem);
        });
    }

    /** A WAR's own resources may be bound only now, and be visible only to this thread. */
    void startModule(@Observes @Initialized(ApplicationScoped.class) Object event) {
        runtime().ifPresent(OutboxRuntime::lookUpResources);
    }

    void stop(@Observes @Priority(PLATFORM_BEFORE) Shutdown event) {
        runtime().ifPresent(OutboxRuntime::stop);
    }

    /** A deployment that fails halfway gets no {@code Shutdown}. */
    void stopAfterFailedDeployment(@Observes BeforeShutdown event) {
        runtime().ifPresent(OutboxRuntime::stop);
        Optional.ofNullable(deployment).ifPresent(Deployment::close);
        Optional.ofNullable(publications).ifPresent(Publications::close);
    }

    private List<String> deploy(Application application, BeanManager beans) {
        var next = new Deployment(application.loader(), application.server(), discovery, beans);
        var problems = new ArrayList<>(next.problems());
        problems.addAll(requireNonNull(publications).problems());
        List<String> missingDataSource = next.chooseDataSource();
        if (!discovery.handlers().isEmpty()) {
            // Until it has a handler, an application needs no database.
            problems.addAll(missingDataSource);
        }
        if (!problems.isEmpty() || !missingDataSource.isEmpty()) {
            whyNotRunning = String.join(" ", problems.isEmpty() ? missingDataSource : problems);
            next.close();
            return problems;
        }
        deployment = next;
        components = next.wire();
        return components().runtime().validate();
    }

    /**
     * If a WAR in an EAR brings this jar itself, that WAR is the application: the EAR's class loader cannot see into
     * it.
     */
    private static ClassLoader applicationLoader(Platform server) {
        ClassLoader context = server.deployingLoader();
        return ModuleChecks.seesThisJar(context) ? context : OutboxExtension.class.getClassLoader();
    }

    Optional<SecondDataSource> secondDataSource() {
        return Optional.ofNullable(components).map(wired -> wired.outboxes().secondDataSource());
    }

    private void setRollbackOnly() {
        var registry = requireNonNull(application).server().transactionRegistry();
        if (registry.getTransactionStatus() == Status.STATUS_ACTIVE) {
            registry.setRollbackOnly();
        }
    }

    private Optional<OutboxRuntime> runtime() {
        return Optional.ofNullable(components).map(Deployment.Components::runtime);
    }

    private Deployment.Components components() {
        Deployment.Components current = components;
        if (current == null) {
            throw new IllegalStateException("The outbox is not running. " + whyNotRunning);
        }
        return current;
    }
}
