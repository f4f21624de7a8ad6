package io.cdioutbox.internal.observer;

import jakarta.enterprise.context.ContextNotActiveException;
import jakarta.enterprise.context.spi.CreationalContext;
import jakarta.enterprise.inject.spi.InjectionPoint;
import jakarta.enterprise.inject.spi.InjectionTarget;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Records whether CDI created an instance of an observer's bean while it was notified. Only one thread uses it. */
final class BeanCreation {
    private static final ThreadLocal<@Nullable BeanCreation> CURRENT = new ThreadLocal<>();

    private final Class<?> beanClass;
    private boolean succeeded;
    private @Nullable ContextNotActiveException failure;

    BeanCreation(Class<?> beanClass) {
        this.beanClass = beanClass;
    }

    void during(Runnable notification) {
        BeanCreation enclosing = CURRENT.get();
        CURRENT.set(this);
        try {
            notification.run();
        } finally {
            CURRENT.set(enclosing);
        }
    }

    boolean succeeded() {
        return succeeded;
    }

    /** Empty after a success, because a later failure concerns an instance that the observer's own code asked for. */
    Optional<ContextNotActiveException> failure() {
        return succeeded ? Optional.empty() : Optional.ofNullable(failure);
    }

    /** Wraps the container's injection target, and reports to the calling thread's {@link BeanCreation}. */
    record ReportingTarget<T>(Class<T> beanClass, InjectionTarget<T> target) implements InjectionTarget<T> {
        @Override
        public T produce(CreationalContext<T> context) {
            try {
                return target.produce(context);
            } catch (ContextNotActiveException e) {
                throw reported(e);
            }
        }

        @Override
        public void inject(T instance, CreationalContext<T> context) {
            try {
                target.inject(instance, context);
            } catch (ContextNotActiveException e) {
                throw reported(e);
            }
        }

        @Override
        public void postConstruct(T instance) {
            try {
                target.postConstruct(instance);
            } catch (ContextNotActiveException e) {
                throw reported(e);
            }
            report(creation -> creation.succeeded = true);
        }

        @Override
        public void preDestroy(T instance) {
            target.preDestroy(instance);
        }

        @Override
        public void dispose(T instance) {
            target.dispose(instance);
        }

        @Override
        public Set<InjectionPoint> getInjectionPoints() {
            return target.getInjectionPoints();
        }

        private ContextNotActiveException reported(ContextNotActiveException failure) {
            report(creation -> creation.failure = failure);
            return failure;
        }

        private void report(Consumer<BeanCreation> outcome) {
            BeanCreation creation = CURRENT.get();
            if (creation != null && creation.beanClass == beanClass) {
                outcome.accept(creation);
            }
        }
    }
}
