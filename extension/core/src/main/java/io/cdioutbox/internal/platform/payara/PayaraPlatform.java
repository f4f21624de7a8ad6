package io.cdioutbox.internal.platform.payara;

import static io.cdioutbox.internal.platform.payara.ServerInternals.call;
import static io.cdioutbox.internal.platform.payara.ServerInternals.get;
import static io.cdioutbox.internal.platform.payara.ServerInternals.type;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import io.cdioutbox.internal.platform.DataSourceChoice;
import io.cdioutbox.internal.platform.JndiResource;
import jakarta.persistence.PersistenceContext;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Payara, which shares transactions and data sources with GlassFish. It starts CDI before the application's modules. A
 * bean gets its resources only on a thread that has entered a started module, and in an EAR a worker thread is in none.
 *
 * <p>CDI events do not show when a WAR has started: Payara notifies only observers in {@code WEB-INF/classes}, and a WAR
 * may have none there. So this class asks Payara's internal services.
 */
public final class PayaraPlatform extends GlassFishPlatform {
    /** For each invocation that deploys an application, the handlers that each of its CDI containers has reported. */
    private static final Map<Object, List<List<String>>> CONTAINERS = Collections.synchronizedMap(new WeakHashMap<>());

    private final List<List<String>> containers;
    private final Object deployment;
    private final Object descriptor;
    private volatile Set<ClassLoader> withBeans = Set.of();
    private volatile @Nullable WarContexts started;

    /** Payara's {@code JavaEEContextUtil.Instance} for each WAR of an EAR, and for the WAR that hosts all other code. */
    private record WarContexts(Map<ClassLoader, Object> byLoader, Optional<Object> host) {}

    /** Creates the platform of the application that the calling thread is deploying. */
    public PayaraPlatform() {
        Object invocation = call(get("org.glassfish.api.invocation.InvocationManager"), "getCurrentInvocation");
        containers = CONTAINERS.computeIfAbsent(invocation, unused -> new ArrayList<>());
        String name = call(invocation, "getAppName");
        deployment = call(get("org.glassfish.internal.data.ApplicationRegistry"), "get", name);
        descriptor = call(deployment, "getMetaData", type("com.sun.enterprise.deployment.Application"));
    }

    /** While CDI starts, the context class loader is that of whichever module was read last. */
    @Override
    public ClassLoader deployingLoader() {
        return call(deployment, "getAppClassLoader");
    }

    /** A {@code java:app} name cannot go through JNDI, which drops the environment and needs a module's thread. */
    @Override
    protected JndiResource.Lookup dataSourceLookup(String name) throws DataSourceChoice.Refused {
        if (!name.startsWith("java:app/")) {
            return super.dataSourceLookup(name);
        }
        // Binds the application's own data sources now, as Payara does for JPA, and not when their modules start.
        Object connectors = get("com.sun.appserv.connectors.internal.api.ConnectorRuntime");
        call(connectors, "registerDataSourceDefinitions", descriptor);
        Object naming = get("org.glassfish.api.naming.GlassfishNamingManager");
        String application = call(descriptor, "getAppName");
        return unused -> call(naming, "lookupFromAppNamespace", application, name, jpaVariant());
    }

    @Override
    String problemOfName(String name) {
        return problemOfName(name, "Payara", "jdbc/shop or java:app/jdbc/shop");
    }

    @Override
    public Set<ClassLoader> warLoaders() {
        return wars().map(PayaraPlatform::loaderOf).collect(toSet());
    }

    @Override
    public void selectModules(Set<ClassLoader> loaders) {
        withBeans = loaders;
    }

    /**
     * In an EAR with no EJB jar, Payara gives each WAR its own CDI container, and no event passes between them. So as
     * soon as a second container reports, the handlers of all containers are problems.
     */
    @Override
    public List<String> problemsOfReach(List<String> handlers) {
        containers.add(handlers);
        if (containers.size() == 1) {
            return List.of();
        }
        return containers.stream()
                .flatMap(List::stream)
                .map(handler -> handler + ": Payara gives each WAR of this EAR a CDI container of its own, so what"
                        + " another WAR fires would not be stored for it. Deploy with the property"
                        + " fish.payara.ear-combined-cdi-deployment=true, or move the handler to the EAR's lib.")
                .toList();
    }

    /** A class outside the WARs runs in the host WAR. There may be no host, or it may not see the class's unit. */
    @Override
    public Optional<String> problemOfUnit(Class<?> beanClass) {
        if (!isEar() || warLoaders().contains(beanClass.getClassLoader())) {
            return Optional.empty();
        }
        return Stream.<Class<?>>iterate(beanClass, Objects::nonNull, Class::getSuperclass)
                .flatMap(type -> Stream.of(type.getDeclaredFields()))
                .flatMap(field -> Stream.ofNullable(field.getAnnotation(PersistenceContext.class)))
                .filter(context -> host().map(war -> call(war, "findReferencedPU", context.unitName()))
                        .isEmpty())
                .findAny()
                .map(unused -> beanClass.getName() + ": on Payara its handlers run in a WAR, and no WAR sees the unit"
                        + " of its @PersistenceContext. Make it a session bean, such as a @Stateless one.");
    }

    @Override
    public boolean isStarting() {
        return started() == null;
    }

    @Override
    public boolean isStartingAnEar() {
        return isStarting() && isEar();
    }

    /** Until all modules have started, the work runs in none. */
    @Override
    public void runInModuleOf(Class<?> type, Runnable work) {
        Optional<Object> war = Optional.ofNullable(started())
                .flatMap(wars -> Optional.ofNullable(wars.byLoader().get(type.getClassLoader()))
                        .or(wars::host));
        if (war.isEmpty()) {
            work.run();
            return;
        }
        Object entered = call(war.get(), "pushContext");
        try {
            work.run();
        } finally {
            call(entered, "close");
        }
    }

    private boolean isEar() {
        return !ServerInternals.<Boolean>call(descriptor, "isVirtual");
    }

    private @Nullable WarContexts started() {
        if (started == null && all(deployment, "getModuleInfos").allMatch(module -> call(module, "isRunning"))) {
            started = new WarContexts(
                    wars().collect(toMap(PayaraPlatform::loaderOf, PayaraPlatform::contextOf)),
                    host().map(PayaraPlatform::contextOf));
        }
        return started;
    }

    /** The descriptors of an EAR's WARs. A WAR outside an EAR is left out, because its workers are already in it. */
    private Stream<?> wars() {
        return all(descriptor, "getBundleDescriptors")
                .filter(type("com.sun.enterprise.deployment.WebBundleDescriptor")::isInstance)
                .filter(war -> isEar());
    }

    /** The WAR in which code from outside the WARs runs: the first with beans in this CDI container, or else the first. */
    private Optional<?> host() {
        return Stream.concat(wars().filter(war -> withBeans.contains(loaderOf(war))), wars())
                .findFirst();
    }

    private static ClassLoader loaderOf(Object war) {
        return call(war, "getClassLoader");
    }

    private static Object contextOf(Object war) {
        String id = call(type("com.sun.enterprise.deployment.util.DOLUtils"), "getComponentEnvId", war);
        return call(get("org.glassfish.internal.api.JavaEEContextUtil"), "fromComponentId", id);
    }

    private static Stream<?> all(Object owner, String getter) {
        return ServerInternals.<Collection<?>>call(owner, getter).stream();
    }
}
