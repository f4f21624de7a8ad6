package io.cdioutbox.internal.context;

import jakarta.enterprise.inject.spi.Bean;
import jakarta.enterprise.inject.spi.BeanManager;
import org.jspecify.annotations.Nullable;

/** Gets instances of beans that are known already, without a look-up. */
public final class Beans {
    private Beans() {}

    public static <T> T reference(@Nullable Bean<?> bean, Class<T> type, BeanManager beans) {
        return type.cast(beans.getReference(bean, type, beans.createCreationalContext(bean)));
    }
}
