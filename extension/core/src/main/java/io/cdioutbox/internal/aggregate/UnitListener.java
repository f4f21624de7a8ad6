package io.cdioutbox.internal.aggregate;

import static java.lang.StackWalker.Option.RETAIN_CLASS_REFERENCE;

import jakarta.enterprise.inject.spi.BeanManager;
import jakarta.enterprise.inject.spi.CDI;
import jakarta.inject.Inject;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * An entity listener is the one thing that a provider both finds without configuration and has injected. So it is what
 * tells a persistence unit which application it belongs to.
 */
public abstract class UnitListener {
    private static final int FRAMES_TO_OPERATION = 12;

    /** Whether Hibernate has found {@link HibernateIntegrator}, which cannot be loaded on other providers. */
    private static volatile boolean hibernateIntegrated;

    /** Null where the provider makes its listeners without CDI. */
    @Inject
    @Nullable
    BeanManager beans;

    private volatile @Nullable AggregateTracker aggregates;
    private volatile boolean connected;

    /** Called by the subclass. */
    protected UnitListener() {}

    static void hibernateIsIntegrated() {
        hibernateIntegrated = true;
    }

    /** Makes sure that the calling provider reports what it saves. */
    protected final void connect(Object entity) {
        if (connected) {
            return;
        }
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
        connected = true;
    }

    /**
     * To merge a new entity Hibernate makes a copy, whose constructor and setters may raise the original's events again.
     * It may insert that copy before any of its events shows it, so only the call stack tells.
     */
    protected final void resetIfCopy(Object entity) {
        if (hibernateIntegrated
                && EventsField.hasEvents(entity)
                && StackWalker.getInstance().walk(UnitListener::isMerging)) {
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

    /** Its JPA classes only: on Payara the loader of its core cannot see them, while theirs sees both. */
    private static boolean isEclipseLink(Class<?> type) {
        return type.getName().startsWith("org.eclipse.persistence.internal.jpa.");
    }

    final AggregateTracker aggregates() {
        AggregateTracker known = aggregates;
        if (known == null) {
            known = Objects.requireNonNullElseGet(beans, () -> CDI.current().getBeanManager())
                    .getExtension(AggregateExtension.class)
                    .aggregates();
            aggregates = known;
        }
        return known;
    }
}
