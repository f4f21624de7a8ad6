package io.cdioutbox.internal.observer;

import jakarta.enterprise.event.Reception;
import jakarta.enterprise.event.TransactionPhase;
import jakarta.enterprise.inject.spi.EventContext;
import jakarta.enterprise.inject.spi.ObserverMethod;
import java.lang.annotation.Annotation;
import java.lang.reflect.Type;
import java.util.Set;
import java.util.function.Consumer;

/**
 * Observes during {@code fire}, in the place of a declared observer. Weld wraps whatever a configured observer
 * throws, and the caller of {@code fire} should get the exception itself.
 *
 * @param <T> the type of the events
 */
public record ReplacementObserver<T>(
        Class<?> beanClass,
        Set<Annotation> qualifiers,
        Type observedType,
        int priority,
        Consumer<EventContext<T>> action)
        implements ObserverMethod<T> {

    /** Takes the class and the qualifiers of another observer. */
    public ReplacementObserver(
            ObserverMethod<?> original, Type observedType, int priority, Consumer<EventContext<T>> action) {
        this(original.getBeanClass(), original.getObservedQualifiers(), observedType, priority, action);
    }

    @Override
    public void notify(EventContext<T> context) {
        action.accept(context);
    }

    @Override
    public int getPriority() {
        return priority;
    }

    @Override
    public Class<?> getBeanClass() {
        return beanClass;
    }

    @Override
    public Type getObservedType() {
        return observedType;
    }

    @Override
    public Set<Annotation> getObservedQualifiers() {
        return qualifiers;
    }

    @Override
    public Reception getReception() {
        return Reception.ALWAYS;
    }

    @Override
    public TransactionPhase getTransactionPhase() {
        return TransactionPhase.IN_PROGRESS;
    }
}
