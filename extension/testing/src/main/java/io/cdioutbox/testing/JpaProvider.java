package io.cdioutbox.testing;

import jakarta.persistence.spi.PersistenceProvider;
import jakarta.persistence.spi.PersistenceProviderResolverHolder;
import java.util.Map;

/** A JPA provider that the kit can start. Add its jar as a dependency of the tests. */
public enum JpaProvider {
    /** {@code org.hibernate.orm:hibernate-core}. */
    HIBERNATE(
            "org.hibernate.jpa.HibernatePersistenceProvider",
            Map.of("hibernate.transaction.jta.platform", "JBossTS", "hibernate.hbm2ddl.auto", "update")),

    /** {@code org.eclipse.persistence:org.eclipse.persistence.jpa}, without weaving. */
    ECLIPSELINK(
            "org.eclipse.persistence.jpa.PersistenceProvider",
            Map.of(
                    "eclipselink.target-server", "io.cdioutbox.testing.EclipseLinkTransactions",
                    "eclipselink.weaving", "false",
                    "eclipselink.cache.shared.default", "false",
                    "eclipselink.logging.level", "WARNING",
                    "eclipselink.ddl-generation", "create-or-extend-tables"));

    private final String className;

    @SuppressWarnings("ImmutableEnumChecker") // Map.of
    private final Map<String, String> properties;

    JpaProvider(String className, Map<String, String> properties) {
        this.className = className;
        this.properties = properties;
    }

    Map<String, String> properties() {
        return properties;
    }

    PersistenceProvider load() {
        return PersistenceProviderResolverHolder.getPersistenceProviderResolver().getPersistenceProviders().stream()
                .filter(provider -> provider.getClass().getName().equals(className))
                .findFirst()
                .orElseThrow(() -> new IllegalStateException(
                        this + " is not on the class path. Add its jar as a dependency of the tests."));
    }
}
