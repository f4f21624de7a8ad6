package io.cdioutbox.internal.payload.type;

import java.util.function.Function;

/**
 * A value that is computed once for each class. It must consist of JDK objects only. An event class may belong to the
 * server and outlive the application, and an object of the outbox would then keep the application's classes loaded.
 */
public final class ClassCache<T> extends ClassValue<T> {
    private final Function<Class<?>, T> compute;

    public ClassCache(Function<Class<?>, T> compute) {
        this.compute = compute;
    }

    @Override
    protected T computeValue(Class<?> type) {
        return compute.apply(type);
    }
}
