package io.cdioutbox.internal.cdi.discovery;

import static java.lang.System.Logger.Level.ERROR;

import io.cdioutbox.Durable;
import io.cdioutbox.Ordering;
import io.cdioutbox.StoreId;
import io.cdioutbox.internal.handler.Pacing;
import io.cdioutbox.internal.publish.Route;
import jakarta.enterprise.inject.spi.configurator.ObserverMethodConfigurator;
import java.lang.annotation.Annotation;
import java.lang.reflect.Type;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * A handler before the settings are applied: an observer method, or a broker's destination. Its {@code toString} gives
 * the place of its declaration, for messages.
 */
public abstract class DeclaredHandler {
    /** Well before plain observers, which may throw or change the event. Weld sorts {@code MIN_VALUE} last. */
    protected static final int STORING_PRIORITY = -1_000_000;

    private static final System.Logger LOG = System.getLogger(DeclaredHandler.class.getName());

    /** Handles an event or a batch, and throws unless it ran to its end. */
    public abstract void invoke(Object event) throws Exception;

    public abstract Durable durable();

    /** The class in whose module it runs. */
    public abstract Class<?> beanClass();

    public abstract boolean takesBatches();

    /** The observed type, or that of the events in an observed batch. */
    public abstract Type eventType();

    public abstract Class<?> eventClass();

    public abstract Set<Annotation> qualifiers();

    public abstract String name();

    /** Its name and its aliases. */
    public abstract List<String> declaredNames();

    /** The names that it had before its event class was renamed, or its destination changed. */
    public abstract List<String> formerNames();

    public abstract String queue();

    public boolean hasNamedQueue() {
        return !durable().queue().isEmpty();
    }

    /** The store that it names. Its default queue is its own then, so that the bean's other handlers never wait for that store. */
    public Optional<StoreId> store() {
        return durable().store().isEmpty()
                ? Optional.empty()
                : Optional.of(StoreId.named(durable().store()));
    }

    /** {@code AUTO} only in a default queue, where each event's class decides. */
    public Ordering ordering() {
        return durable().ordering() == Ordering.AUTO && hasNamedQueue()
                ? Ordering.FIFO
                : durable().ordering();
    }

    /** Throws {@link IllegalArgumentException} with the remedy if its key and its ordering do not fit its event. */
    public Route route() {
        return new Route(
                name(),
                queue(),
                eventType(),
                eventClass(),
                ordering(),
                durable().key());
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

    /** Configures an asynchronous observer of the same events, which only reports that {@code fireAsync} was used. */
    public void refuseAsync(ObserverMethodConfigurator<?> observer) {
        observer.beanClass(beanClass())
                .observedType(eventType())
                .qualifiers(qualifiers())
                .async(true)
                .notifyWith(unused -> reportFireAsync());
    }

    /** Logs as well as throws, since few callers look at the result of {@code fireAsync}. */
    private void reportFireAsync() {
        String problem = this + " gets no event that is fired with fireAsync, which has no"
                + " transaction. Use fire: the handler runs on another thread anyway.";
        LOG.log(ERROR, problem);
        throw new IllegalStateException(problem);
    }
}
