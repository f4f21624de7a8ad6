package io.cdioutbox.internal.inline;

import static jakarta.interceptor.Interceptor.Priority.PLATFORM_BEFORE;
import static jakarta.transaction.Transactional.TxType.REQUIRES_NEW;

import io.cdioutbox.InlineFailure;
import jakarta.annotation.Priority;
import jakarta.interceptor.AroundInvoke;
import jakarta.interceptor.Interceptor;
import jakarta.interceptor.InvocationContext;
import jakarta.transaction.Transactional;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Two interceptors, just outside and just inside the server's interceptor for {@code @Transactional}. A commit between
 * the return of the inner one and the return of the outer one belongs to the intercepted method. The outer one then
 * runs the inline observers and throws their failure to the caller, which a synchronization cannot do.
 *
 * <p>A passivated bean is serialized with its interceptors, so these classes must not be moved or renamed.
 */
public final class Boundary {
    /** JTA fixes the priority of the server's interceptor. */
    private static final int TRANSACTIONAL_PRIORITY = PLATFORM_BEFORE + 200;

    /**
     * One pair for each {@code TxType} that can begin a transaction, since the type is part of the interceptor binding.
     */
    static final List<Class<?>> INTERCEPTORS =
            List.of(OuterRequired.class, InnerRequired.class, OuterRequiresNew.class, InnerRequiresNew.class);

    /** The observers to run. It is set from the return of the inner interceptor to the return of the outer one. */
    private static final ThreadLocal<@Nullable List<Supplier<Optional<InlineFailure>>>> DEFERRED = new ThreadLocal<>();

    private Boundary() {}

    /**
     * Leaves the observers to the outer interceptor if a {@code @Transactional} method has committed, or else runs
     * them.
     */
    static void afterCommit(Supplier<Optional<InlineFailure>> observers) {
        var deferred = DEFERRED.get();
        if (deferred == null) {
            var unused = observers.get(); // Failures are logged, and there is nobody to throw them to.
        } else {
            deferred.add(observers);
        }
    }

    private static Optional<InlineFailure> finish(@Nullable List<Supplier<Optional<InlineFailure>>> enclosing) {
        var deferred = DEFERRED.get();
        DEFERRED.remove();
        try {
            return deferred == null
                    ? Optional.empty()
                    : deferred.stream()
                            .flatMap(observers -> observers.get().stream())
                            .reduce((first, next) -> {
                                first.addSuppressed(next);
                                return first;
                            });
        } finally {
            if (enclosing != null) {
                DEFERRED.set(enclosing);
            }
        }
    }

    /** Serializable, as are the others, so that it may intercept a session-scoped bean. */
    @Interceptor
    @Transactional
    @Priority(TRANSACTIONAL_PRIORITY - 1)
    public static class OuterRequired implements Serializable {
        private static final long serialVersionUID = 1L;

        @AroundInvoke
        @Nullable
        Object around(InvocationContext call) throws Exception {
            var enclosing = DEFERRED.get();
            DEFERRED.remove();
            Object result;
            try {
                result = call.proceed();
            } catch (Exception | Error e) {
                // A checked exception does not roll back, and the caller must still get that exception.
                finish(enclosing).ifPresent(e::addSuppressed);
                throw e;
            }
            Optional<InlineFailure> failure = finish(enclosing);
            if (failure.isPresent()) {
                throw failure.get();
            }
            return result;
        }
    }

    @Interceptor
    @Transactional
    @Priority(TRANSACTIONAL_PRIORITY + 1)
    public static class InnerRequired implements Serializable {
        private static final long serialVersionUID = 1L;

        @AroundInvoke
        @Nullable
        Object around(InvocationContext call) throws Exception {
            try {
                return call.proceed();
            } finally {
                DEFERRED.set(new ArrayList<>());
            }
        }
    }

    @Interceptor
    @Transactional(REQUIRES_NEW)
    @Priority(TRANSACTIONAL_PRIORITY - 1)
    public static class OuterRequiresNew extends OuterRequired {
        private static final long serialVersionUID = 1L;
    }

    @Interceptor
    @Transactional(REQUIRES_NEW)
    @Priority(TRANSACTIONAL_PRIORITY + 1)
    public static class InnerRequiresNew extends InnerRequired {
        private static final long serialVersionUID = 1L;
    }
}
