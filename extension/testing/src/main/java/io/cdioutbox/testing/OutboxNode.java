package io.cdioutbox.testing;

import io.cdioutbox.Outbox;
import jakarta.enterprise.inject.se.SeContainer;
import java.lang.annotation.Annotation;
import java.util.Map;
import java.util.concurrent.Callable;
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
        try {
            return bean(TransactionBoundary.class).call(work);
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

    /** What to do in a transaction. */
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
