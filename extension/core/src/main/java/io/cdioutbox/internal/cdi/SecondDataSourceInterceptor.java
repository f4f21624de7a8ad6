package io.cdioutbox.internal.cdi;

import static jakarta.interceptor.Interceptor.Priority.PLATFORM_BEFORE;

import jakarta.annotation.Priority;
import jakarta.enterprise.inject.spi.BeanManager;
import jakarta.inject.Inject;
import jakarta.interceptor.AroundInvoke;
import jakarta.interceptor.Interceptor;
import jakarta.interceptor.InvocationContext;
import jakarta.transaction.Transactional;
import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * Explains a commit that fails for lack of XA. JPA often connects only in the commit's flush, after an event has taken
 * the transaction's one data source. Then no code of the outbox is on the stack, unless it surrounds that of {@code
 * Transactional}. Only an application whose persistence units use several data sources has these interceptors.
 */
public abstract class SecondDataSourceInterceptor implements Serializable {
    private static final long serialVersionUID = 1;

    /** JTA gives its own interceptors the next priority. */
    private static final int PRIORITY = PLATFORM_BEFORE + 199;

    @Inject
    @SuppressWarnings({"serial", "NullAway.Init"}) // CDI injects one that can be serialized.
    private BeanManager beans;

    @AroundInvoke
    @Nullable
    Object explain(InvocationContext call) throws Exception {
        var explainer = beans.getExtension(OutboxExtension.class).secondDataSource();
        return explainer.isPresent() ? explainer.get().committing(call::proceed) : call.proceed();
    }

    /** For a method that begins a transaction if it has none. */
    @Interceptor
    @Transactional
    @Priority(PRIORITY)
    public static class Required extends SecondDataSourceInterceptor {
        private static final long serialVersionUID = 1;
    }

    /** For a method that always begins one. */
    @Interceptor
    @Transactional(Transactional.TxType.REQUIRES_NEW)
    @Priority(PRIORITY)
    public static class RequiresNew extends SecondDataSourceInterceptor {
        private static final long serialVersionUID = 1;
    }
}
