package io.cdioutbox.internal.jpa;

import java.lang.reflect.Proxy;
import java.util.function.BiConsumer;

/** Implements a provider's listener interface that is known only at run time. */
final class Listeners {
    private Listeners() {}

    /** The listener passes on the name of each method, with the event that it was given. */
    static <T> T of(Class<T> type, String description, BiConsumer<String, Object> events) {
        return type.cast(
                Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, (self, method, arguments) -> {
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
                }));
    }
}
