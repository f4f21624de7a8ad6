package io.cdioutbox.dashboard;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.InstanceOfAssertFactories.LIST;

import io.cdioutbox.Durable;
import io.cdioutbox.Filter;
import io.cdioutbox.Outbox;
import io.cdioutbox.StoreId;
import io.cdioutbox.Tenants;
import io.cdioutbox.dashboard.DashboardFixture.Mail;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Observes;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;

@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class StoresApiTest {
    private static final StoreId BILLING = StoreId.named("billing");
    private static final StoreId ACME = StoreId.ofTenant("acme");

    /** It has the name of a store, and must not be taken for it. */
    private static final StoreId TENANT_BILLING = StoreId.ofTenant("billing");

    @AutoClose
    private final DashboardFixture dashboard = new DashboardFixture(
            application -> application.beans(Trail.class).store("billing").tenants("acme", "billing"));

    @ApplicationScoped
    static class Trail {
        private final List<String> tenants = new CopyOnWriteArrayList<>();

        @Durable(queue = "audit")
        void keep(@Observes OperatorAction action) {}

        void watch(@Observes OperatorAction action, Tenants all) {
            tenants.add(String.valueOf(all.current()));
        }

        List<String> tenants() {
            return tenants;
        }
    }

    @BeforeEach
    void empty() {
        dashboard.reset(DashboardFixture.DEFAULTS);
        for (StoreId store : List.of(BILLING, ACME, TENANT_BILLING)) {
            in(store).waiting(Filter.all()).setAside();
            in(store).deadLetters(Filter.all()).discard();
        }
        dashboard.node.bean(Trail.class).tenants().clear();
    }

    @Test
    void listsTheStoresWithTheirJointHealth() {
        Map<String, Object> body = dashboard.body("stores");

        assertThat(body.get("items"))
                .isEqualTo(List.of(
                        Map.of("store", "default"),
                        Map.of("store", "billing"),
                        Map.of("tenant", "acme"),
                        Map.of("tenant", "billing")));
        assertThat(body.get("health")).asInstanceOf(LIST).isNotEmpty();
    }

    @Test
    void eachStoreHasItsOwnEventsAndOverview() {
        deadLetters(BILLING, 2);
        deadLetters(TENANT_BILLING, 3);
        Object id = dashboard.items("dead-letters?store=billing").get(0).get("id");

        assertThat(deadInOverview("")).isZero();
        assertThat(deadInOverview("?store=billing")).isEqualTo(2);
        assertThat(deadInOverview("?tenant=billing")).isEqualTo(3);
        assertThat(dashboard.body("overview")).doesNotContainKeys("store", "tenant");
        assertThat(dashboard.body("dead-letters/count?tenant=billing")).containsEntry("count", 3L);
        assertThat(dashboard.get("event?store=billing&id=" + id).status()).isEqualTo(200);
        assertThat(dashboard.get("event?tenant=billing&id=" + id).status()).isEqualTo(404);
        assertThat(dashboard.post("dead-letters/discard?id=" + id).status()).isEqualTo(404);
    }

    @Test
    void jobsAreKeptApartAndAuditedInTheirOwnStore() {
        deadLetters(BILLING, 2);
        deadLetters(ACME, 3);

        JsonResponse inAcme = dashboard.post("dead-letters/discard?tenant=acme&all=true");
        assertThat(inAcme.body().get("tenant")).isEqualTo("acme");
        assertThat(dashboard.body("overview?store=billing")).doesNotContainKey("job");
        assertThat(dashboard
                        .post("job/stop?store=billing&id=" + inAcme.body().get("id"))
                        .status())
                .isEqualTo(404);
        assertThat(dashboard
                        .post("dead-letters/discard?store=billing&queue=mail")
                        .status())
                .isEqualTo(202);
        dashboard.background.forEach(Runnable::run);

        assertThat(dashboard.body("job?tenant=acme&id=" + inAcme.body().get("id")))
                .containsEntry("done", 3L);
        assertThat(dashboard.audited).extracting(OperatorAction::store).containsExactly(ACME, BILLING);
        assertThat(dashboard.node.bean(Trail.class).tenants()).containsExactly("acme", "null");
        assertThat(dashboard.outbox.waiting(Filter.all()).count()).isZero();
        assertThat(in(BILLING).waiting(Filter.all()).count()).isOne();
        assertThat(in(ACME).waiting(Filter.all()).list()).singleElement().satisfies(stored -> {
            Map<?, ?> members = DashboardFixture.JSONB.fromJson(stored.event().payload(), Map.class);
            // These are the members that release 1.0.0 knows. It refuses any other.
            assertThat(members.keySet().toArray()).containsExactlyInAnyOrder("user", "kind", "target", "count", "at");
            assertThat(members.get("target")).isEqualTo(Map.of("tenant", "acme"));
        });
    }

    @Test
    void aPauseAndItsAuditStayInOneStore() {
        assertThat(dashboard.post("queue/pause?queue=pings&store=billing").status())
                .isEqualTo(200);

        assertThat(in(BILLING).statistics().queue("pings").paused()).isTrue();
        assertThat(in(BILLING).statistics().queue("audit").waiting()).isOne();
        assertThat(dashboard.outbox.statistics().queue("pings").paused()).isFalse();
    }

    @Test
    void aRequestWithATenantSeesThatTenantAlone() {
        deadLetters(ACME, 1);
        deadLetters(TENANT_BILLING, 2);

        dashboard.node.asTenant("acme", () -> {
            assertThat(dashboard.body("stores").get("items")).isEqualTo(List.of(Map.of("tenant", "acme")));
            assertThat(dashboard.body("stores").toString()).doesNotContain("billing");
            assertThat(dashboard.items("dead-letters")).hasSize(1);
            assertThat(dashboard.items("dead-letters?tenant=acme")).hasSize(1);
            for (String other : List.of("tenant=billing", "tenant=nobody", "store=billing", "store=default")) {
                assertThat(dashboard.get("stores?" + other).status()).isEqualTo(403);
                assertThat(dashboard.get("overview?" + other).status()).isEqualTo(403);
                assertThat(dashboard
                                .post("dead-letters/discard?all=true&" + other)
                                .status())
                        .isEqualTo(403);
            }
            dashboard.post("dead-letters/discard?all=true");
        });
        dashboard.background.forEach(Runnable::run);

        assertThat(in(ACME).deadLetters(Filter.all()).count()).isZero();
        assertThat(in(TENANT_BILLING).deadLetters(Filter.all()).count()).isEqualTo(2);
    }

    @Test
    void aStoreMustExistAndIsNoFilter() {
        assertThat(dashboard.get("overview?store=biling"))
                .isEqualTo(JsonResponse.error(
                        404, "There is no store biling. Choose one from the list on the page, or from GET stores."));
        assertThat(dashboard.get("waiting?tenant=nobody").status()).isEqualTo(404);
        assertThat(dashboard.get("waiting?tenant=").status()).isEqualTo(404);
        assertThat(dashboard.get("waiting?tenant=acme&store=billing").status()).isEqualTo(400);
        assertThat(dashboard.post("dead-letters/discard?store=billing").status())
                .isEqualTo(400);
    }

    private Outbox in(StoreId store) {
        return dashboard.outbox.in(store);
    }

    private void deadLetters(StoreId store, int count) {
        for (int n = 0; n < count; n++) {
            var mail = new Mail(n);
            dashboard.node.transaction(() -> in(store).event(mail).fire());
        }
        in(store).dispatch("mail");
    }

    private long deadInOverview(String query) {
        return ((List<?>) dashboard.body("overview" + query).get("queues"))
                .stream()
                        .mapToLong(queue -> (Long) ((Map<?, ?>) queue).get("dead"))
                        .sum();
    }
}
