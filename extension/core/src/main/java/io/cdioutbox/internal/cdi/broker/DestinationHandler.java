package io.cdioutbox.internal.cdi.broker;

import io.cdioutbox.Batch;
import io.cdioutbox.Delivery;
import io.cdioutbox.Durable;
import io.cdioutbox.internal.cdi.discovery.DeclaredHandler;
import io.cdioutbox.internal.handler.RetryPolicy;
import io.cdioutbox.internal.observer.ReplacementObserver;
import io.cdioutbox.internal.payload.type.EventTypes;
import io.cdioutbox.internal.publish.Publisher;
import jakarta.enterprise.inject.spi.ObserverMethod;
import java.lang.annotation.Annotation;
import java.lang.reflect.Type;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** The handler that sends the events of one class to one destination. */
public final class DestinationHandler extends DeclaredHandler {
    private static final Durable OPTIONS = optionsOfInvoke();

    private final Class<?> eventClass;
    private final Destination destination;
    private final List<Destination> former;
    private final Class<?> extension;
    private final Sender sender;

    interface Sender {
        void send(Destination destination, List<Delivery> deliveries) throws Exception;
    }

    /** {@code extension} is a class that CDI knows, in a jar that every module sees. */
    DestinationHandler(
            Class<?> eventClass, Destination destination, List<Destination> former, Class<?> extension, Sender sender) {
        this.eventClass = eventClass;
        this.destination = destination;
        this.former = former;
        this.extension = extension;
        this.sender = sender;
    }

    /** The attempts are endless, so that no outage of the broker makes a dead letter of an event without a key. */
    @Override
    @Durable(transactional = false, maxAttempts = RetryPolicy.ENDLESS)
    public void invoke(Object batch) throws Exception {
        sender.send(destination, ((Batch<?>) batch).deliveries());
    }

    private static Durable optionsOfInvoke() {
        try {
            return DestinationHandler.class.getMethod("invoke", Object.class).getAnnotation(Durable.class);
        } catch (NoSuchMethodException e) {
            throw new IllegalStateException(e);
        }
    }

    /** Makes the observer that stores the events. A received one is left out: it could circle for ever. */
    public ObserverMethod<Object> observer(Supplier<Publisher> publisher) {
        String name = name();
        return new ReplacementObserver<>(extension, qualifiers(), eventClass, STORING_PRIORITY, fired -> {
            if (!MessageReceiver.isReceiving(fired.getEvent())) {
                publisher.get().observe(name, fired);
            }
        });
    }

    Destination destination() {
        return destination;
    }

    @Override
    public Durable durable() {
        return OPTIONS;
    }

    @Override
    public Class<?> beanClass() {
        return extension;
    }

    @Override
    public boolean takesBatches() {
        return true;
    }

    @Override
    public Type eventType() {
        return eventClass;
    }

    @Override
    public Class<?> eventClass() {
        return eventClass;
    }

    @Override
    public Set<Annotation> qualifiers() {
        return Set.of();
    }

    @Override
    public String name() {
        return nameOf(destination, EventTypes.names(eventClass).get(0));
    }

    @Override
    public List<String> declaredNames() {
        return List.of(name());
    }

    @Override
    public List<String> formerNames() {
        return Stream.concat(Stream.of(destination), former.stream())
                .flatMap(to -> EventTypes.names(eventClass).stream().map(type -> nameOf(to, type)))
                .skip(1)
                .toList();
    }

    /** This is stored with each event, so its form must not change. */
    private static String nameOf(Destination destination, String storedType) {
        return destination + "(" + storedType + ')';
    }

    @Override
    public String queue() {
        return destination.queue();
    }

    @Override
    public String toString() {
        return eventClass.getName() + " (published to " + destination + ')';
    }
}
