package io.cdioutbox.internal.aggregate;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.Arrays;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Calls EclipseLink by name, because Open Liberty hides its classes from applications. */
final class EclipseLinkReflection {
    private final ClassLoader provider;
    private final Map<Name, Method> methods = new ConcurrentHashMap<>();

    private record Name(Class<?> type, String method) {}

    EclipseLinkReflection(ClassLoader provider) {
        this.provider = provider;
    }

    Class<?> type(String name) {
        try {
            return Class.forName("org.eclipse.persistence." + name, true, provider);
        } catch (ClassNotFoundException e) {
            throw unsupported(name, e);
        }
    }

    /** Calls a public method, which is a static one if the target is a class. */
    @Nullable
    Object call(Object target, String name, Object... arguments) {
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

    Object get(Object target, String name) {
        return Objects.requireNonNull(call(target, name), name);
    }

    boolean is(Object target, String name, Object... arguments) {
        return Boolean.TRUE.equals(call(target, name, arguments));
    }

    /** Implements a listener interface by passing on the name of each method, with the event that it was given. */
    Object listener(String interfaceName, String description, BiConsumer<String, Object> events) {
        Class<?> type = type(interfaceName);
        return Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, (self, method, arguments) -> {
            if (method.getReturnType() == void.class) {
                events.accept(method.getName(), arguments[0]);
                return null;
            }
            return switch (method.getName()) {
                case "equals" -> self == arguments[0];
                case "hashCode" -> System.identityHashCode(self);
                case "toString" -> description;
                default -> false;
            };
        });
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
                && IntStream.range(0, parameters.length).allMatch(i -> parameters[i].isInstance(arguments[i]));
    }

    private static IllegalStateException unsupported(String missing, @Nullable Exception cause) {
        return new IllegalStateException(
                "Aggregates need " + missing + ", which this EclipseLink lacks. Use EclipseLink 4.", cause);
    }
}
