package io.cdioutbox.internal.platform;

import java.beans.Expression;

/** Reaches Payara's own services, which have no API to compile against. */
final class Payara {
    private Payara() {}

    static boolean isRunning() {
        return isRunningOrGlassFish() && OptionalApi.PAYARA.isPresent();
    }

    /** Payara is a fork of GlassFish. They share transactions and data sources, but not how modules are entered. */
    static boolean isRunningOrGlassFish() {
        return System.getProperty("com.sun.aas.installRoot") != null;
    }

    static Object service(String contract) {
        return call(type("org.glassfish.internal.api.Globals"), "get", type(contract));
    }

    static Class<?> type(String name) {
        try {
            return Class.forName(name);
        } catch (ClassNotFoundException e) {
            throw new IllegalStateException("On Payara the outbox needs " + name + ", which it cannot see", e);
        }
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
