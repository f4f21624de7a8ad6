package io.cdioutbox.weld.aggregate;

import static org.assertj.core.api.Assertions.assertThat;

import io.cdioutbox.Filter;
import io.cdioutbox.StoreId;
import io.cdioutbox.Tenants;
import io.cdioutbox.testing.Application;
import io.cdioutbox.testing.JpaProvider;
import io.cdioutbox.testing.OutboxNode;
import jakarta.persistence.EntityManager;
import java.util.List;
import org.h2.jdbcx.JdbcDataSource;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The unit is on the default data source. With XA, an event in the wrong store would fail nothing. */
@SuppressWarnings("try") // A tenant is entered only to be left.
class TenantAggregateTest {

    @ParameterizedTest
    @EnumSource(JpaProvider.class)
    void anEventGoesToTheTenantThatLoadedOrSavedItsEntity(JpaProvider provider) {
        var application = Application.of(WithAggregates.Observers.class)
                .setting("outbox.worker.enabled", "false")
                // EclipseLink gets generated ids from H2 only in legacy mode.
                .database("jdbc:h2:mem:parcels-" + provider + ";MODE=LEGACY", "sa", "")
                .xa(JdbcDataSource.class)
                .tenants("acme", "globex");
        try (var node = OutboxNode.start(WithAggregates.mapped(application, provider))) {
            EntityManager em = node.bean(EntityManager.class);
            Tenants tenants = node.bean(Tenants.class);
            var parcel = new Parcel("persisted");
            node.transaction(() -> {
                try (var acme = tenants.enter("acme")) {
                    em.persist(parcel);
                }
                try (var globex = tenants.enter("globex")) {
                    em.merge(new Parcel("merged"));
                }
                em.persist(new Parcel("nobody's"));
            });
            node.transaction(() -> {
                try (var acme = tenants.enter("acme")) {
                    Parcel loaded = em.find(Parcel.class, parcel.id);
                    loaded.tell("loaded");
                    loaded.contents.add(new Parcel("cascaded"));
                }
            });

            assertThat(waiting(node, StoreId.ofTenant("acme"))).containsExactly("persisted", "loaded", "cascaded");
            assertThat(waiting(node, StoreId.ofTenant("globex"))).containsExactly("merged");
            assertThat(waiting(node, StoreId.DEFAULT)).containsExactly("nobody's");
        }
    }

    private static List<String> waiting(OutboxNode node, StoreId store) {
        return node.outbox().in(store).waiting(Filter.all()).stream()
                .map(waiting -> waiting.event().payload().split("\"", -1)[3])
                .toList();
    }
}
