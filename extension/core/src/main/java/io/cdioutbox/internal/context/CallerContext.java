package io.cdioutbox.internal.context;

import static java.lang.System.Logger.Level.WARNING;

import io.cdioutbox.ContextPropagator;
import io.cdioutbox.internal.failure.Causes;
import jakarta.enterprise.context.RequestScoped;
import jakarta.enterprise.context.spi.AlterableContext;
import jakarta.enterprise.context.spi.Context;
import jakarta.enterprise.context.spi.Contextual;
import jakarta.enterprise.inject.spi.BeanManager;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Removes a caller's context from its thread for a while. That is for work that needs the caller's transaction, but
 * must not see its tenant. Restoring other headers on top is not enough: a propagator is written for a worker, so it
 * may ignore a missing header, and clear its context when it is closed.
 */
public final class CallerContext {
    private static final System.Logger LOG = System.getLogger(CallerContext.class.getName());
    private static final String CLEAR_AND_SET = "clearAndSet";

    private final List<ContextPropagator> propagators;
    private final BeanManager beans;

    public CallerContext(List<ContextPropagator> propagators, BeanManager beans) {
        this.propagators = propagators;
        this.beans = beans;
    }

    /** Runs the work with new request-scoped beans, and no propagated context. A request must be active. */
    public void suspendedFor(Runnable work) {
        withNewRequestBeans(() -> withoutPropagated(work));
    }

    /** CDI cannot suspend a request. Weld, which all tested servers use, can swap its beans. */
    private void withNewRequestBeans(Runnable work) {
        Context request = beans.getContext(RequestScoped.class);
        if (Arrays.stream(request.getClass().getMethods()).map(Method::getName).noneMatch(CLEAR_AND_SET::equals)) {
            work.run();
            return;
        }
        List<?> callers = instances(request);
        call(request, CLEAR_AND_SET, List.of());
        try {
            work.run();
        } finally {
            for (Object made : instances(request)) {
                quietly(() -> ((AlterableContext) request).destroy((Contextual<?>) call(made, "getContextual")));
            }
            call(request, CLEAR_AND_SET, callers);
        }
    }

    private void withoutPropagated(Runnable work) {
        List<Held> held = propagators.stream().flatMap(CallerContext::held).toList();
        var all = new HashMap<String, String>();
        held.forEach(one -> all.putAll(one.headers()));
        held.forEach(one -> quietly(() -> one.propagator().restore(all).close()));
        try {
            work.run();
        } finally {
            // These are not closed: the caller owns the context again, and will clear it.
            held.stream()
                    .filter(one -> !one.isInPlace())
                    .forEach(one -> quietly(() -> one.propagator().restore(all)));
        }
    }

    /** Captures twice, to leave out headers that a propagator makes up each time, such as a request id. */
    private static Stream<Held> held(ContextPropagator propagator) {
        var headers = new HashMap<>(captured(propagator));
        headers.entrySet().retainAll(captured(propagator).entrySet());
        headers.values().removeIf(value -> value == null);
        return headers.isEmpty() ? Stream.empty() : Stream.of(new Held(propagator, headers));
    }

    private static Map<String, String> captured(ContextPropagator propagator) {
        try {
            return propagator.capture();
        } catch (RuntimeException insistsOnAContext) {
            return Map.of();
        }
    }

    private static List<?> instances(Context request) {
        return List.copyOf((Collection<?>) call(request, "getAllContextualInstances"));
    }

    /** Calls a method of Weld's API, whose classes the application may not see. */
    private static Object call(Object target, String method, List<?>... arguments) {
        Class<?>[] types =
                Stream.of(arguments).map(argument -> Collection.class).toArray(Class<?>[]::new);
        try {
            return target.getClass().getMethod(method, types).invoke(target, (Object[]) arguments);
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException("The beans of the caller's request could not be swapped", e);
        }
    }

    private static void quietly(Runnable step) {
        try {
            step.run();
        } catch (RuntimeException e) {
            LOG.log(WARNING, "A caller's context could not be taken off its thread, or put back:" + Causes.forLog(e));
        }
    }

    private record Held(ContextPropagator propagator, Map<String, String> headers) {

        boolean isInPlace() {
            return captured(propagator).entrySet().containsAll(headers.entrySet());
        }
    }
}
