package io.cdioutbox.internal.telemetry;

import io.cdioutbox.internal.context.Beans;
import io.opentelemetry.api.OpenTelemetry;
import jakarta.enterprise.inject.AmbiguousResolutionException;
import jakarta.enterprise.inject.spi.Bean;
import jakarta.enterprise.inject.spi.BeanManager;
import java.util.Optional;

/**
 * The application's {@link OpenTelemetry} bean. The global instance is not used, since reading it also initializes it.
 */
record OpenTelemetryBean(BeanManager beans, Bean<?> bean) {
    static final String SCOPE = "io.cdioutbox";

    static Optional<OpenTelemetryBean> find(BeanManager beans) {
        try {
            return Optional.ofNullable(beans.resolve(beans.getBeans(OpenTelemetry.class)))
                    .map(bean -> new OpenTelemetryBean(beans, bean));
        } catch (AmbiguousResolutionException e) {
            System.getLogger(OpenTelemetryBean.class.getName())
                    .log(
                            System.Logger.Level.WARNING,
                            "The outbox gives no spans or metrics, since there are several OpenTelemetry beans."
                                    + " Make one of them an @Alternative with a @Priority.");
            return Optional.empty();
        }
    }

    OpenTelemetry get() {
        return Beans.reference(bean, OpenTelemetry.class, beans);
    }
}
