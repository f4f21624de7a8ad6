package io.cdioutbox.internal.aggregate;

import static java.lang.StackWalker.Option.RETAIN_CLASS_REFERENCE;

import io.cdioutbox.AggregateListener;
import io.cdioutbox.AggregateProvider;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Serves the public aggregate types, which find it with the service loader. It supports Hibernate and EclipseLink. */
public final class JpaAggregateProvider extends AggregateProvider {
    private static final int FRAMES_TO_OPERATION = 12;

    /** Whether Hibernate has found {@link HibernateIntegrator}, a class that cannot be loaded without Hibernate. */
    private static volatile boolean hibernateIntegrated;

    static void hibernateIsIntegrated() {
        hibernateIntegrated = true;
    }

    /**
     * Finds the tracker of a persistence unit's application. An entity listener is the only object that a JPA provider
     * both finds without configuration and has injected, so only it knows the application. The lookup waits for the
     * first use, because a server starts CDI after JPA.
     */
    static Supplier<AggregateTracker> trackerOf(Supplier<AggregateListener> listener) {
        var found = new AtomicReference<@Nullable AggregateTracker>();
        return () -> {
            AggregateTracker tracker = found.get();
            if (tracker == null) {
                tracker = beanManagerOf(listener.get())
                        .getExtension(AggregateExtension.class)
                        .tracker();
                found.set(tracker);
            }
            return tracker;
        };
    }

    @Override
    protected void raise(Object entity, Object event) {
        EventsField.raise(entity, event);
    }

    @Override
    protected void connect(Object entity) {
        Class<?> caller = StackWalker.getInstance(RETAIN_CLASS_REFERENCE)
                .walk(frames -> frames.<Class<?>>map(StackWalker.StackFrame::getDeclaringClass)
                        .filter(type -> isEclipseLink(type) || type.getName().startsWith("org.hibernate."))
                        .findFirst())
                .orElseThrow(() -> new IllegalStateException(entity.getClass().getName() + " is an aggregate, which"
                        + " needs Hibernate or EclipseLink. With another provider, fire its events from a bean."));
        if (isEclipseLink(caller)) {
            EclipseLinkListener.install(caller.getClassLoader(), entity.getClass());
        } else if (!hibernateIntegrated) {
            throw new IllegalStateException(entity.getClass().getName() + " is an aggregate, but Hibernate has not"
                    + " found the outbox's Integrator. Keep the META-INF/services files of the cdi-outbox jar.");
        }
    }

    /**
     * To merge a new entity, Hibernate makes a copy, whose constructor and setters may raise the original's events
     * again. Hibernate may insert the copy before it reports the merge, so only the call stack shows that it is a copy.
     */
    @Override
    protected void resetIfCopy(Object entity) {
        if (hibernateIntegrated
                && EventsField.hasEvents(entity)
                && StackWalker.getInstance().walk(JpaAggregateProvider::isMerging)) {
            AggregateTracker.overwritten(entity);
        }
    }

    private static boolean isMerging(Stream<StackWalker.StackFrame> frames) {
        return frames.limit(FRAMES_TO_OPERATION)
                .map(StackWalker.StackFrame::getClassName)
                .filter(name -> name.startsWith("org.hibernate.event.internal.Default"))
                .limit(1)
                .anyMatch(name -> name.endsWith("MergeEventListener"));
    }

    /** Matches only its JPA classes. On Payara their class loader sees EclipseLink's core too, but not the reverse. */
    private static boolean isEclipseLink(Class<?> type) {
        return type.getName().startsWith("org.eclipse.persistence.internal.jpa.");
    }
}
