package io.cdioutbox.weld.aggregate;

import io.cdioutbox.testing.Application;
import io.cdioutbox.testing.JpaProvider;
import java.util.UUID;
import org.junit.jupiter.api.Nested;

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

    @Nested
    class SharingTransactions extends SharingContract {
        @Override
        Application on(Application application) {
            return EclipseLinkAggregateTest.this.on(application);
        }

        @Override
        boolean cachesEntities() {
            return true;
        }
    }

    @Nested
    class SharingTransactionsWithNoCache extends SharingContract {
        @Override
        Application on(Application application) {
            return EclipseLinkAggregateTest.this
                    .on(application)
                    .jpaProperty("eclipselink.cache.shared.default", "false")
                    .jpaProperty("jakarta.persistence.sharedCache.mode", "NONE");
        }
    }
}
