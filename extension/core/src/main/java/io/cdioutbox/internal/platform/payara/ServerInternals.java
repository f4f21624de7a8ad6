package io.cdioutbox.internal.platform.payara;

import java.beans.Expression;
import java.lang.reflect.Field;
import java.util.List;

/** Calls internal services of GlassFish and Payara by reflection, since they have no API to compile against. */
final class ServerInternals {
    private ServerInternals() {}

    /** Returns the server's service that implements the named type. */
    static Object get(String contract) {
        return call(type("org.glassfish.internal.api.Globals"), "get", type(contract));
    }

    static Class<?> type(String name) {
        try {
            return Class.forName(name);
        } catch (ClassNotFoundException e) {
            throw new IllegalStateException("On Payara the outbox needs " + name + ", which it cannot see", e);
        }
    }

    /** Reads a field that has one of the names. It may be private, or inherited. */
    static Object field(Object target, String... names) throws ReflectiveOperationException {
        for (Class<?> type = target.getClass(); type != null; type = type.getSuperclass()) {
            for (Field field : type.getDeclaredFields()) {
                if (List.of(names).contains(field.getName())) {
                    field.setAccessible(true);
                    return field.get(target);
                }
            }
        }
        throw new NoSuchFieldException(names[0]);
    }

    /** Calls a public method, which is a static one if the target is a class. */
    @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"})
    static <T> T call(Object target, String method, Object... arguments) {
        try {
            return (T) new Expression(target, method, arguments).getValue();
        } catch (Exception e) {
            throw new IllegalStateException("Payara's " + method + " failed: " + e, e);
        }
    }
}
