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
     * Deploys the application, or throws what its deployment found wrong. Nodes of one JVM deploy in turn, since Weld
     * containers that start together can deadlock in {@code CDI.current()}.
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

    /** A bean: the application's own, or a {@code DataSource}, {@code EntityManager} or {@code UserTransaction}. */
    public <T> T bean(Class<T> type, Annotation... qualifiers) {
        return container.select(type, qualifiers).get();
    }

    /** The node's outbox. */
    public Outbox outbox() {
        return bean(Outbox.class);
    }

    /** Fires the events in the current transaction, or else in one of their own. */
    public void fire(Object... events) {
        transaction(() -> {
            for (var event : events) {
                container.getBeanManager().getEvent().fire(event);
            }
        });
    }

    /** Does the work in a {@code @Transactional} method, which rolls back on any exception. */
    public void transaction(Work work) {
        inTransaction(() -> {
            work.run();
            return true;
        });
    }

    /** As {@link #transaction}, with a result. A checked exception is thrown as the cause of an unchecked one. */
    public <T> T inTransaction(Callable<T> work) {
        try {
            return bean(TransactionBoundary.class).call(work);
        } catch (RuntimeException e) {
            throw e;
        } catch (Exception e) {
            throw new IllegalStateException(e);
        }
    }

    /** Undeploys the application, then stops its threads and closes its connections. */
    @Override
    public void close() {
        if (container.isRunning()) {
            container.close();
        }
    }

    /** What to do in a transaction. */
    @FunctionalInterface
    public interface Work {
        /** Does it. */
        void run() throws Exception;
    }
}
