package io.cdioutbox.internal.payload.type;

import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Finds and calls the constructors of the application's classes. */
public final class Constructors {

    private Constructors() {}

    /** The constructor with these parameters, or null if there is none that may be called. */
    public static @Nullable Constructor<?> find(Class<?> type, Class<?>... parameters) {
        for (Constructor<?> constructor : type.getDeclaredConstructors()) {
            if (Arrays.equals(constructor.getParameterTypes(), parameters) && constructor.trySetAccessible()) {
                return constructor;
            }
        }
        return null;
    }

    /**
     * A constructor that runs none of the class's code, from the factory that the JDK exports for serialization
     * libraries. It is reached by reflection because not every server lets an application link to it.
     */
    public static @Nullable Constructor<?> forSerialization(Class<?> type) {
        try {
            Class<?> factory =
                    Class.forName("sun.reflect.ReflectionFactory", true, ClassLoader.getPlatformClassLoader());
            return (Constructor<?>) factory.getMethod("newConstructorForSerialization", Class.class, Constructor.class)
                    .invoke(
                            factory.getMethod("getReflectionFactory").invoke(null),
                            type,
                            Object.class.getConstructor());
        } catch (ReflectiveOperationException e) {
            return null;
        }
    }

    public static Object create(Constructor<?> constructor, @Nullable Object... arguments) {
        try {
            return constructor.newInstance(arguments);
        } catch (InvocationTargetException e) {
            throw MappingException.thrownBy("the constructor of " + constructor.getName(), e);
        } catch (ReflectiveOperationException e) {
            throw MappingException.thrownBy("reflection", e);
        }
    }
}
