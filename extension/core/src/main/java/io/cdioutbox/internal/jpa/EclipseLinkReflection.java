package io.cdioutbox.internal.jpa;

import java.lang.invoke.MethodType;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Calls EclipseLink by name, because Open Liberty hides its classes from applications. */
public final class EclipseLinkReflection {
    /** False on early releases of EclipseLink 4, such as Payara's. Those report only that a flush is about to write. */
    public final boolean reportsFlushes;

    private final ClassLoader provider;
    private final Map<Name, Method> methods = new ConcurrentHashMap<>();

    private record Name(Class<?> type, String method) {}

    public EclipseLinkReflection(ClassLoader provider) {
        this.provider = provider;
        reportsFlushes = Arrays.stream(type("sessions.SessionEventListener").getMethods())
                .anyMatch(method -> method.getName().equals("postFlushUnitOfWork"));
    }

    public Class<?> type(String name) {
        try {
            return Class.forName("org.eclipse.persistence." + name, true, provider);
        } catch (ClassNotFoundException e) {
            throw unsupported(name, e);
        }
    }

    /** Calls a public method, which is a static one if the target is a class. */
    @Nullable
    public Object call(Object target, String name, Object... arguments) {
        Class<?> type = target instanceof Class<?> named ? named : target.getClass();
        Method method = methods.computeIfAbsent(new Name(type, name), key -> find(key, arguments));
        try {
            return method.invoke(target, arguments);
        } catch (InvocationTargetException e) {
            if (e.getCause() instanceof Error error) {
                throw error;
            }
            throw e.getCause() instanceof RuntimeException own ? own : new IllegalStateException(e.getCause());
        } catch (IllegalAccessException e) {
            throw unsupported(name, e);
        }
    }

    public Object get(Object target, String name) {
        return Objects.requireNonNull(call(target, name), name);
    }

    public boolean is(Object target, String name, Object... arguments) {
        return Boolean.TRUE.equals(call(target, name, arguments));
    }

    public Object listener(String interfaceName, String description, BiConsumer<String, Object> events) {
        return Listeners.of(type(interfaceName), description, events);
    }

    private static Method find(Name name, Object[] arguments) {
        return Arrays.stream(name.type().getMethods())
                .filter(method -> method.getName().equals(name.method()) && accepts(method, arguments))
                .findFirst()
                .orElseThrow(() -> unsupported(name.type().getName() + '#' + name.method(), null));
    }

    private static boolean accepts(Method method, Object[] arguments) {
        Class<?>[] parameters = method.getParameterTypes();
        return parameters.length == arguments.length
                && IntStream.range(0, parameters.length).allMatch(i -> MethodType.methodType(parameters[i])
                        .wrap()
                        .returnType()
                        .isInstance(arguments[i]));
    }

    private static IllegalStateException unsupported(String missing, @Nullable Exception cause) {
        return new IllegalStateException(
                "Aggregates and shared transactions need " + missing
                        + ", which this EclipseLink lacks. Use EclipseLink 4.",
                cause);
    }
}
