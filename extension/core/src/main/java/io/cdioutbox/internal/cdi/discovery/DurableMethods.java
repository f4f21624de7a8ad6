package io.cdioutbox.internal.cdi.discovery;

import io.cdioutbox.Durable;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/** Finds the {@link Durable} methods of a class hierarchy, whether or not they are valid observers. */
public final class DurableMethods {
    private DurableMethods() {}

    /** The methods that a class declares or inherits, overridden ones included. */
    static List<Method> of(Class<?> beanClass) {
        return hierarchy(beanClass)
                .flatMap(type -> Arrays.stream(type.getDeclaredMethods()))
                .filter(method -> !method.isBridge() && method.isAnnotationPresent(Durable.class))
                .toList();
    }

    public static boolean isOrOverrides(Method found, Method declared) {
        if (found.getDeclaringClass() == declared.getDeclaringClass()) {
            return found.equals(declared);
        }
        // An override of a generic method has other parameter types. Its bridge method has the declared ones.
        return Arrays.stream(found.getDeclaringClass().getDeclaredMethods())
                .filter(method ->
                        method.equals(found) || (method.isBridge() && method.isAnnotationPresent(Durable.class)))
                .anyMatch(method -> method.getName().equals(declared.getName())
                        && Arrays.equals(method.getParameterTypes(), declared.getParameterTypes()));
    }

    private static Stream<Class<?>> hierarchy(Class<?> type) {
        Stream<Class<?>> parents =
                Stream.concat(Stream.ofNullable(type.getSuperclass()), Arrays.stream(type.getInterfaces()));
        return Stream.concat(
                Stream.of(type),
                parents.filter(parent -> parent.getClassLoader() != null).flatMap(DurableMethods::hierarchy));
    }
}
