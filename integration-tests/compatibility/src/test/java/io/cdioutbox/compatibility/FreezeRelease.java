package io.cdioutbox.compatibility;

import static io.cdioutbox.compatibility.Shop.await;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.annotation.JsonIgnore;
import io.cdioutbox.Durable;
import io.cdioutbox.EventType;
import io.cdioutbox.Filter;
import io.cdioutbox.PermanentFailure;
import io.cdioutbox.databases.TestDatabase;
import io.cdioutbox.testing.Application;
import io.cdioutbox.testing.OutboxNode;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Observes;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Writes the files of a {@link Release} from the jars on the class path. It runs only when it is named. */
class FreezeRelease {
    private final Release release = new Release(System.getProperty("project.version"));

    /** Only 1.0.0 takes a member that Jackson ignores without being told what to do with it. */
    private final boolean storesIgnoredMembers = release.version().equals("1.0.0");

    @Test
    void freeze(@TempDir Path scratch) throws Exception {
        // This fails if the release has been frozen before.
        Files.createDirectory(release.directory());
        Files.write(release.api(), PublicApi.ofThisBuild());
        Files.write(release.schemaChecksums(), SchemaFiles.checksums());
        for (var make : Make.values()) {
            // The archive is the same on every database, so one is kept.
            var archive = make == Make.POSTGRESQL ? release.archive() : scratch.resolve(make.toString());
            try (var databases = make.start()) {
                Files.write(release.rows(make), rows(databases.create(), archive));
            }
        }
        Files.delete(release.archive().resolve(".lock"));
    }

    private List<String> rows(TestDatabase database, Path archive) throws SQLException {
        var shop = new Shop();
        var application = shop.on(database, archive, storesIgnoredMembers ? FirstAccounts.class : Shop.Accounts.class);
        var rows = new ArrayList<>(archiveAndLease(shop, application, database));
        try (var node = OutboxNode.start(application.setting("outbox.worker.enabled", "false"))) {
            storeWhatWasAttempted(shop, node, database);
            storeWhatWaits(node);
        }
        rows.addAll(Dump.of(
                database,
                "outbox_delivery",
                "outbox_dead_letter",
                "outbox_history",
                "outbox_archival",
                "outbox_queue_hold",
                "outbox_name",
                "outbox_trace",
                "outbox_rate",
                "outbox_event_id"));
        return rows;
    }

    /** Lets a worker archive an old event, and returns its lease, which it gives back when it stops. */
    private static List<String> archiveAndLease(Shop shop, Application application, TestDatabase database)
            throws SQLException {
        shop.now = Shop.FROZEN_AT.minus(Shop.BEYOND_RETENTION);
        try (var node = OutboxNode.start(application)) {
            var history = node.outbox().history(Filter.all());
            fireEach(node, "delivered", Sample.all());
            await().until(() -> history.count() == Sample.all().size());
            shop.now = Shop.FROZEN_AT;
            await().until(() -> history.count() == 0);
            return Dump.of(database, "outbox_lease");
        }
    }

    private static void storeWhatWasAttempted(Shop shop, OutboxNode node, TestDatabase database) {
        shop.failures.put("retrying", withShortTrace(new IllegalStateException("5 € short")));
        shop.failures.put("blocked", withShortTrace(new IllegalStateException("Not yet")));
        shop.failures.put("dead", withShortTrace(new PermanentFailure("Never")));
        for (var handler : List.of("delivered", "retrying", "dead")) {
            fireEach(node, handler, Sample.all());
        }
        node.fire(new Shop.Step(Shop.KEY, 1), new Shop.Step(Shop.KEY, 2));
        fireEach(node, "crashed", List.of(Sample.Signal.STOP));
        database.execute("UPDATE outbox_delivery SET started_by = 'a dead node' WHERE queue = 'crashed'");
        node.outbox().dispatch("delivered", "retrying", "dead", "blocked", "crashed");
        assertThat(node.outbox().statistics().dead()).isEqualTo(Sample.all().size());
    }

    private void storeWhatWaits(OutboxNode node) {
        var outbox = node.outbox();
        fireEach(node, "ready", Sample.all());
        var due = Shop.FROZEN_AT.plus(Duration.ofHours(1));
        for (var sample : Sample.all()) {
            node.transaction(
                    () -> outbox.event(sample).onlyFor("delayed").notBefore(due).fire());
        }
        outbox.pause("paused");
        node.fire(new Shop.Paid("payment-1"), Shop.ACTION);
        if (storesIgnoredMembers) {
            node.fire(new FirstAccounts.SignedUp("ada", "secret"), new FirstAccounts.Invited("bob", "secret"));
        } else {
            node.fire(new Shop.SignedUp("ada", "secret"), new Shop.Invited("bob", "secret"));
        }
    }

    private static void fireEach(OutboxNode node, String handler, List<Sample> samples) {
        node.transaction(() -> samples.forEach(sample -> node.outbox()
                .event(sample)
                .onlyFor(handler)
                .occurredAt(Shop.OCCURRED_AT)
                .fire()));
    }

    private static RuntimeException withShortTrace(RuntimeException failure) {
        failure.setStackTrace(new StackTraceElement[] {new StackTraceElement("Gateway", "charge", "Gateway.java", 7)});
        return failure;
    }

    /** {@link Shop.Accounts} before its events had a remedy. */
    @ApplicationScoped
    static class FirstAccounts {
        @EventType(name = "signed-up")
        record SignedUp(String user, @JsonIgnore String password) {}

        @EventType(name = "invited")
        record Invited(String user, @JsonIgnore String password) {}

        @Durable(name = "signed-up", queue = "accounts")
        void signedUp(@Observes SignedUp event) {}

        @Durable(name = "invited", queue = "accounts")
        void invited(@Observes Invited event) {}
    }
}
