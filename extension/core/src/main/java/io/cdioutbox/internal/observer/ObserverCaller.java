package io.cdioutbox.internal.observer;

import jakarta.enterprise.context.ContextNotActiveException;
import jakarta.enterprise.context.Dependent;
import jakarta.enterprise.context.spi.Context;
import jakarta.enterprise.event.Reception;
import jakarta.enterprise.inject.CreationException;
import jakarta.enterprise.inject.spi.AnnotatedType;
import jakarta.enterprise.inject.spi.Bean;
import jakarta.enterprise.inject.spi.BeanManager;
import jakarta.enterprise.inject.spi.ObserverMethod;
import jakarta.enterprise.inject.spi.ProcessInjectionTarget;
import java.lang.annotation.Annotation;
import java.lang.reflect.Modifier;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Calls an observer method through CDI, and returns only if that call was made and has returned. Any thread may use it.
 *
 * <p>{@link ObserverMethod#notify} returns normally when it has no instance to call. That happens if the bean's context,
 * or a context that its creation needs, is not active. With an instance, it always calls the method. So this class
 * checks that an instance was in the bean's context, or was created during the call.
 *
 * <p>An interceptor or decorator is a part of the call. One that returns without proceeding has handled the event.
 */
public final class ObserverCaller {
    /** After other extensions, which may replace a target with one of their own. */
    public static final int WATCH_PRIORITY = 1_000_000;

    private final ObserverDeclaration declared;
    private final ObserverMethod<Object> observer;
    private final @Nullable Bean<?> bean;
    private final boolean needsInstance;
    private final BeanManager beans;
    private final Predicate<Class<?>> isSessionBean;

    @SuppressWarnings("unchecked") // It is given only events that the method observes.
    public ObserverCaller(ObserverDeclaration declared, BeanManager beans, Predicate<Class<?>> isSessionBean) {
        this.declared = declared;
        this.observer = (ObserverMethod<Object>) declared.original();
        this.bean = observer.getDeclaringBean();
        this.needsInstance =
                !Modifier.isStatic(declared.method().getModifiers()) && observer.getReception() == Reception.ALWAYS;
        this.beans = beans;
        this.isSessionBean = isSessionBean;
    }

    /** Wraps the injection target of a bean that has methods with this annotation. {@link #invoke} depends on that. */
    public static <T> void watch(ProcessInjectionTarget<T> event, Class<? extends Annotation> annotation) {
        AnnotatedType<T> type = event.getAnnotatedType();
        if (type.getMethods().stream().anyMatch(method -> method.isAnnotationPresent(annotation))) {
            event.setInjectionTarget(
                    new BeanCreation.ReportingTarget<>(type.getJavaClass(), event.getInjectionTarget()));
        }
    }

    public void invoke(Object event) {
        if (!needsInstance) {
            observer.notify(event);
            return;
        }
        boolean inContext = bean != null && bean.getScope() != Dependent.class && hasInstance(bean);
        var creation = new BeanCreation(observer.getBeanClass());
        try {
            creation.during(() -> observer.notify(event));
        } catch (RuntimeException e) {
            // An EJB container nests the cause too deeply for a stored failure, so the recorded one is thrown below.
            if (inContext || creation.failure().isEmpty()) {
                throw e;
            }
        }
        if (creation.failure().isPresent()) {
            throw notCalled(creation.failure().get());
        }
        // A session bean is called through a reference, and its container throws if it has no instance.
        if (!inContext && !creation.succeeded() && bean != null && !isSessionBean.test(bean.getBeanClass())) {
            throw new CreationException(this + " was not called, since CDI made no instance of its bean.");
        }
    }

    private <T> boolean hasInstance(Bean<T> scoped) {
        try {
            Context context = beans.getContext(scoped.getScope());
            return context.get(scoped) != null || context.get(scoped, beans.createCreationalContext(scoped)) != null;
        } catch (ContextNotActiveException e) {
            throw notCalled(e);
        }
    }

    private ContextNotActiveException notCalled(ContextNotActiveException cause) {
        return new ContextNotActiveException(
                this + " was not called, since its bean needs a context that is not active here (" + cause.getMessage()
                        + "). Put what it needs from there in the event, or carry it with a ContextPropagator.",
                cause);
    }

    @Override
    public String toString() {
        return observer.getBeanClass().getName() + '#' + declared.method().getName();
    }
}
