package io.cdioutbox.internal.health;

import io.cdioutbox.Durable;
import io.cdioutbox.internal.observer.ObserverDeclaration;
import io.cdioutbox.internal.platform.OptionalApi;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.inject.spi.AfterBeanDiscovery;
import jakarta.enterprise.inject.spi.BeanManager;
import jakarta.enterprise.inject.spi.Extension;
import jakarta.enterprise.inject.spi.ProcessObserverMethod;

/** Adds the {@link ReadinessCheck} where the server offers MicroProfile Health. */
public class HealthExtension implements Extension {

    /**
     * The check needs a bean class of the application's, since WildFly looks for checks only in the application's
     * archives.
     */
    private volatile Class<?> host = HealthExtension.class;

    void findHost(@Observes ProcessObserverMethod<?, ?> event) {
        ObserverDeclaration.of(event)
                .filter(observer -> observer.has(Durable.class))
                .ifPresent(handler -> host = handler.original().getBeanClass());
    }

    void addCheck(@Observes AfterBeanDiscovery event, BeanManager beans) {
        if (OptionalApi.HEALTH.isPresent()) {
            ReadinessBean.add(event, host, beans);
        }
    }
}
