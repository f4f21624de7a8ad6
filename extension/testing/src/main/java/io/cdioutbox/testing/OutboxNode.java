package io.cdioutbox.testing;

import io.cdioutbox.Outbox;
import io.cdioutbox.StoreId;
import io.cdioutbox.Tenants;
import jakarta.enterprise.context.control.RequestContextController;
import jakarta.enterprise.inject.se.SeContainer;
import java.lang.annotation.Annotation;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jboss.weld.environment.se.Weld;

/**
 * A running application with an outbox and no server. It needs no JUnit, and any number may run in one JVM.
 *
 * <pre>{@code
 * try (var node = OutboxNode.start(Application.of(Shipping.class).database(url, user, password))) {
 *     node.fire(new OrderPlaced(id, total));
 * }
 * }</pre>
 */
public final class OutboxNode implements AutoCloseable {

    private final SeContainer container;

    OutboxNode(SeContainer container) {
        this.container = container;
    }

    /**
     * Deploys an application. The nodes of one JVM deploy one at a time, since Weld containers that start together can
     * deadlock in {@code CDI.current()}.
     *
     * @param application what to deploy
     * @return the running node, which the caller must close
     * @throws RuntimeException if the deployment fails. It is usually a {@code DeploymentException} that lists the
     *     problems.
     */
    public static synchronized OutboxNode start(Application application) {
        var weld = new Weld().disableDiscovery().skipShutdownHook();
        var services = new NodeServices(application, Map.of(), weld);
        try {
            return new OutboxNode(weld.initialize());
        } catch (RuntimeException e) {
            services.close();
            throw e;
        }
    }

    /**
     * Returns one of the application's beans, or the node's {@code DataSource}, {@code EntityManager} or {@code
     * UserTransaction}.
     *
     * @param type the bean's type
     * @param qualifiers the bean's qualifiers, if it has any
     * @param <T> the bean's type
     * @return the bean
     * @throws jakarta.enterprise.inject.ResolutionException if no bean matches, or several do
     */
    public <T> T bean(Class<T> type, Annotation... qualifiers) {
        return container.select(type, qualifiers).get();
    }

    /** {@return the node's outbox} */
    public Outbox outbox() {
        return bean(Outbox.class);
    }

    /** {@return the kit's tenants, to add or remove one while the node runs} */
    public TestTenants tenants() {
        return bean(TestTenants.class);
    }

    /**
     * Runs work as a tenant, through the {@link Tenants} bean, whether that is the kit's or the application's. A request
     * context is active meanwhile. It begins no transaction.
     *
     * @param tenant the tenant's name
     * @param work what to run
     * @throws IllegalStateException if there is no {@code Tenants} bean
     * @throws RuntimeException what the work throws. A checked exception is the cause of an {@link
     *     IllegalStateException}.
     */
    @SuppressWarnings("try") // The resource is only there to be closed.
    public void asTenant(String tenant, Work work) {
        var tenants = tenantsBean()
                .orElseThrow(() -> new IllegalStateException(
                        "There is no bean of type Tenants. Add the application's, or call Application.tenants."));
        inRequest(() -> {
            try (var unused = tenants.enter(tenant)) {
                work.run();
                return true;
            }
        });
    }

    /** The outbox of each store, with the tenants as they are listed now, and not as the outbox last saw them. */
    List<Outbox> outboxes() {
        var outbox = outbox();
        return Stream.concat(
                        outbox.stores().stream().filter(store -> !store.tenant()),
                        listedTenants().stream().map(StoreId::ofTenant))
                .map(outbox::in)
                .toList();
    }

    /** Those of the kit's tenants that are not listed now, and have a waiting event or a dead letter. */
    List<String> unlistedTenantsWithEvents() {
        var listed = listedTenants();
        return tenants().everAdded().stream()
                .filter(tenant -> !listed.contains(tenant))
                .filter(tenant -> Narayana.INSTANCE.outsideTransaction(
                        OutboxTables.ofTestTenant(container, tenant)::hasUndelivered))
                .sorted()
                .toList();
    }

    private Collection<String> listedTenants() {
        return tenantsBean().map(bean -> inRequest(bean::all)).orElse(List.of());
    }

    private Optional<Tenants> tenantsBean() {
        var tenants = container.select(Tenants.class);
        return tenants.isUnsatisfied() ? Optional.empty() : Optional.of(tenants.get());
    }

    private <T> T inRequest(Callable<T> work) {
        var request = bean(RequestContextController.class);
        request.activate();
        try {
            return unchecked(work);
        } finally {
            request.deactivate();
        }
    }

    /**
     * Fires events in the current transaction, or else together in a new one.
     *
     * @param events the events, in the order to fire them
     * @throws RuntimeException what an observer throws, or the outbox if it cannot store an event
     */
    public void fire(Object... events) {
        transaction(() -> {
            for (var event : events) {
                container.getBeanManager().getEvent().fire(event);
            }
        });
    }

    /**
     * Runs work in a {@code @Transactional} method. Any exception rolls the transaction back.
     *
     * @param work what to run
     * @throws RuntimeException what the work throws. A checked exception is the cause of an {@link
     *     IllegalStateException}.
     */
    public void transaction(Work work) {
        inTransaction(() -> {
            work.run();
            return true;
        });
    }

    /**
     * Runs work as {@link #transaction} does, and throws the same exceptions.
     *
     * @param work what to run
     * @param <T> the type of its result
     * @return its result
     */
    public <T> T inTransaction(Callable<T> work) {
        return unchecked(() -> bean(TransactionBoundary.class).call(work));
    }

    private static <T> T unchecked(Callable<T> work) {
        try {
            return work.call();
        } catch (RuntimeException e) {
            throw e;
        } catch (Exception e) {
            throw new IllegalStateException(e);
        }
    }

    /** Undeploys the application, then stops its threads and closes its connections. A second call does nothing. */
    @Override
    public void close() {
        if (container.isRunning()) {
            container.close();
        }
    }

    /** What to do in a transaction, or as a tenant. */
    @FunctionalInterface
    public interface Work {
        /**
         * Does the work.
         *
         * @throws Exception to roll the transaction back
         */
        void run() throws Exception;
    }
}
