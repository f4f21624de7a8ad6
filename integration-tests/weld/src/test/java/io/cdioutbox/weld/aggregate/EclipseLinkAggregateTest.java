package io.cdioutbox.weld.aggregate;

import io.cdioutbox.testing.Application;
import io.cdioutbox.testing.JpaProvider;
import java.util.UUID;

class EclipseLinkAggregateTest extends AggregateContract {

    /** With the shared cache, as on Payara and Open Liberty. */
    @Override
    Application on(Application application) {
        return mapped(application, JpaProvider.ECLIPSELINK)
                // EclipseLink writes identity columns in a syntax that H2 has given up.
                .database("jdbc:h2:mem:" + UUID.randomUUID() + ";MODE=LEGACY", "sa", "")
                .jpaProperty("eclipselink.cache.shared.default", "true")
                .jpaProperty("jakarta.persistence.sharedCache.mode", "ALL");
    }
}
