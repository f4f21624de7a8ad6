package io.cdioutbox.weld;

import static io.cdioutbox.Health.Status.DEGRADED;
import static io.cdioutbox.Health.Status.DOWN;
import static io.cdioutbox.Health.Status.UP;
import static io.cdioutbox.Health.Subject.DATABASE;
import static io.cdioutbox.Health.Subject.DEAD_LETTERS;
import static io.opentelemetry.api.common.AttributeKey.stringKey;
import static org.assertj.core.api.Assertions.assertThat;

import io.cdioutbox.Durable;
import io.cdioutbox.Filter;
import io.cdioutbox.Health;
import io.cdioutbox.PermanentFailure;
import io.cdioutbox.StoreId;
import io.cdioutbox.Tenants;
import io.cdioutbox.spi.ArchiveBatch;
import io.cdioutbox.spi.ArchiveSink;
import io.cdioutbox.spi.OutboxClock;
import io.cdioutbox.testing.Application;
import io.opentelemetry.api.OpenTelemetry;
import io.opentelemetry.api.common.Attributes;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Inject;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import org.eclipse.microprofile.health.HealthCheck;
import org.eclipse.microprofile.health.HealthCheckResponse;
import org.eclipse.microprofile.health.Readiness;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Health, telemetry and archival with named stores and tenants. */
@Timeout(value = 180, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class StoreOperationsTest extends OnPostgres {
    private static final StoreId BILLING = StoreId.named("billing");
    private static final StoreId ACME = StoreId.ofTenant("acme");
    private static final StoreId GLOBEX = StoreId.ofTenant("globex");

    private final Collector collector = new Collector();
    private final Tap tap = new Tap();
    private final AtomicReference<Instant> now = new AtomicReference<>(Instant.parse("2030-01-01T00:00:00Z"));

    record Mail(boolean bounces) {}

    @ApplicationScoped
    static class Mailer {
        @Durable(queue = "mail")
        void send(@Observes Mail mail) {
            if (mail.bounces()) {
                throw new PermanentFailure("No such mailbox");
            }
        }
    }

    record Written(ArchiveBatch batch, String currentTenant) {}

    @ApplicationScoped
    static class Sink implements ArchiveSink {
        @Inject
        Script script;

        @Inject
        Tenants tenants;

        @Override
        public void write(ArchiveBatch batch) {
            script.act("sink " + batch.store().name());
            script.see(new Written(batch, tenants.current()));
        }
    }

    @Test
    void theReportAddsUpAllStoresUnlessOneIsChosenOrATenantIsCurrent() {
        start(working(Mailer.class).store("billing").tenants("acme", "globex"));
        awaitAllUp(4);

        mail(BILLING, true);
        mail(ACME, true);
        mail(ACME, true);

        await().until(() -> outbox.health().finding(DEAD_LETTERS).count() == 3);
        assertThat(outbox.health().finding(DEAD_LETTERS).detail())
                .contains("In store billing: 1 in mail", "In tenant acme: 2 in mail")
                .doesNotContain("globex");
        assertThat(outbox.in(StoreId.DEFAULT).health().finding(DEAD_LETTERS).count())
                .isZero();
        assertThat(outbox.in(BILLING).health().finding(DEAD_LETTERS).count()).isOne();
        node.asTenant("globex", () -> {
            assertThat(outbox.health().finding(DEAD_LETTERS).count()).isZero();
            assertThat(readiness().getData().toString())
                    .contains("In store billing: 1 in mail", "1 tenant is affected.")
                    .doesNotContain("acme");
        });

        outbox.in(ACME).deadLetters(Filter.all()).discard();
        await().until(() -> outbox.health().finding(DEAD_LETTERS).count() == 1);
    }

    @Test
    void onlyTheDefaultStoreMakesTheNodeUnready() {
        var beforeDefault = new Tap();
        var neverOpen = new Tap();
        neverOpen.refuse();
        start(working(Mailer.class)
                .store("billing")
                .tenants("acme")
                .wrapDataSource(beforeDefault::before)
                .wrapDataSource(BILLING, tap::before)
                .wrapDataSource(ACME, neverOpen::before));
        awaitDatabase(BILLING, UP);
        node.tenants().add("no\nname");
        tap.refuse();

        awaitDatabase(BILLING, DOWN);
        await().untilAsserted(() -> assertThat(outbox.health().finding(DATABASE).detail())
                .contains("In store billing: ", "In tenant acme: Not ready", "lists a name that is left out"));
        assertThat(outbox.health().status()).isEqualTo(DEGRADED);
        assertThat(readiness().getStatus()).isEqualTo(HealthCheckResponse.Status.UP);
        assertThat(readiness().getData().toString()).doesNotContain("acme", "secret.example");

        beforeDefault.refuse();
        await().until(() -> readiness().getStatus() == HealthCheckResponse.Status.DOWN);
    }

    @Test
    void watchingAnIdleTenantCostsNothingMoreAndOneThatHangsIsNamed() {
        var requests = new AtomicInteger();
        var counter = new Tap();
        counter.run(requests::incrementAndGet);
        start(archiving(working(Mailer.class))
                .setting("outbox.lease-duration", "2s")
                .bean(OpenTelemetry.class, collector.sdk)
                .tenants("acme", "globex")
                .wrapDataSource(ACME, counter::before)
                .wrapDataSource(GLOBEX, tap::before));
        awaitAllUp(3);
        long since = System.nanoTime();
        requests.set(0);
        tap.hangAt(script.gate());

        await().untilAsserted(() -> {
            collector.metrics();
            assertThat(outbox.health().finding(DATABASE).detail()).startsWith("In tenant globex: No answer for");
        });

        // One poll in each seven seconds, and the first run of archival, which may have been under way.
        long polls = 1 + Duration.ofNanos(System.nanoTime() - since).toSeconds() / 7;
        assertThat(requests.get()).isLessThanOrEqualTo((int) polls + 4);
        assertThat(outbox.in(ACME).health().status()).isEqualTo(UP);
    }

    @Test
    void metricsAndSpansNameTheStoreAndGaugesForgetARemovedTenant() {
        start(working(Mailer.class)
                .bean(OpenTelemetry.class, collector.sdk)
                .store("billing")
                .tenants("acme", "globex"));
        for (StoreId store : List.of(BILLING, ACME, GLOBEX)) {
            mail(store, false);
        }
        mail(ACME, true);

        String[] busy = {"billing null", "(tenant) acme", "(tenant) globex"};
        await().untilAsserted(() -> {
            assertThat(collector.consumerSpans())
                    .hasSize(4)
                    .extracting(span -> storeOf(span.getAttributes()))
                    .containsOnly(busy);
            assertThat(collector.total("outbox.dead_letters")).isOne();
            assertThat(series("outbox.dead_letters"))
                    .containsExactlyInAnyOrder("default null", "billing null", "(tenant) acme");
        });
        assertThat(series("outbox.events.fired")).containsExactlyInAnyOrder(busy);
        assertThat(series("outbox.events.delivered")).containsExactlyInAnyOrder(busy);
        assertThat(series("outbox.delivery.lag")).containsExactlyInAnyOrder("billing null", "(tenant) null");

        node.tenants().remove("acme");
        await().untilAsserted(() ->
                assertThat(series("outbox.dead_letters")).containsExactlyInAnyOrder("default null", "billing null"));
    }

    @Test
    void withOneStoreTelemetryNamesNone() {
        start(manual(Mailer.class).bean(OpenTelemetry.class, collector.sdk));
        node.fire(new Mail(false));
        outbox.dispatch();

        await().until(() -> !series("outbox.backlog.size").isEmpty());
        assertThat(collector.metrics())
                .flatExtracting(metric -> series(metric.getName()))
                .containsOnly("null null");
        assertThat(storeOf(collector.consumerSpans().get(0).getAttributes())).isEqualTo("null null");
    }

    @Test
    void eachStoreIsArchivedInBatchesOfItsOwnWhileAnotherHangs() {
        var odd = StoreId.ofTenant("../\"a\\b\" $1\u2028é" + "x".repeat(150));
        var tenants = IntStream.range(0, 5).mapToObj(n -> "t" + n).toArray(String[]::new);
        start(archiving(working(Mailer.class, Sink.class))
                .setting("outbox.history.batch-size", "2")
                .store("billing")
                .tenants(tenants)
                .tenants(odd.name(), "acme", "globex")
                .wrapDataSource(GLOBEX, tap::before));
        awaitAllUp(10);
        for (StoreId store : outbox.stores()) {
            IntStream.range(0, 3).forEach(n -> mail(store, false));
            await().until(() -> outbox.in(store).history(Filter.all()).count() == 3);
        }
        tap.hangAt(script.gate());
        script.block("sink acme");

        now.updateAndGet(time -> time.plus(Duration.ofDays(31)));

        await().until(() -> script.seen(Written.class).size() >= 16);
        for (StoreId store : outbox.stores().stream()
                .filter(store -> !store.equals(ACME) && !store.equals(GLOBEX))
                .toList()) {
            assertThat(writtenFor(store))
                    .extracting(written -> written.batch().lines().size())
                    .containsExactly(2, 1);
            assertThat(writtenFor(store))
                    .extracting(Written::currentTenant)
                    .containsOnly(store.tenant() ? store.name() : null);
        }
        assertThat(batchOf(StoreId.DEFAULT).name()).startsWith("outbox-2030");
        assertThat(batchOf(StoreId.DEFAULT).lines()).allMatch(line -> line.startsWith("{\"id\":"));
        assertThat(batchOf(BILLING).name()).startsWith("outbox-store-billing-2030");
        assertThat(batchOf(BILLING).lines()).allMatch(line -> line.startsWith("{\"store\":\"billing\","));
        assertThat(batchOf(odd).name()).startsWith("outbox-tenant-____a_b___1__xx");
    }

    private Application archiving(Application application) {
        return application
                .bean(OutboxClock.class, now::get)
                .setting("outbox.history.enabled", "true")
                .setting("outbox.history.interval", "200ms");
    }

    private List<Written> writtenFor(StoreId store) {
        return script.seen(Written.class).stream()
                .filter(written -> written.batch().store().equals(store))
                .toList();
    }

    private ArchiveBatch batchOf(StoreId store) {
        return writtenFor(store).get(0).batch();
    }

    private void mail(StoreId store, boolean bounces) {
        node.transaction(() -> outbox.in(store).event(new Mail(bounces)).fire());
    }

    private List<String> series(String metric) {
        return collector.points(metric).stream()
                .map(point -> storeOf(point.getAttributes()))
                .toList();
    }

    private static String storeOf(Attributes attributes) {
        return attributes.get(stringKey("outbox.store")) + ' ' + attributes.get(stringKey("outbox.tenant"));
    }

    private HealthCheckResponse readiness() {
        return node.bean(HealthCheck.class, Readiness.Literal.INSTANCE).call();
    }

    private void awaitAllUp(int stores) {
        await().until(() -> outbox.stores().size() == stores);
        await().untilAsserted(() -> assertThat(outbox.health().findings()).allMatch(finding -> finding.status() == UP));
    }

    private void awaitDatabase(StoreId store, Health.Status status) {
        await().until(() -> outbox.in(store).health().finding(DATABASE).status() == status);
    }
}
