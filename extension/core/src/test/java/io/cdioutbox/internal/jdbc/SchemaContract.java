package io.cdioutbox.internal.jdbc;

import static io.cdioutbox.internal.jdbc.Node.JTA;
import static io.cdioutbox.internal.jdbc.Node.atOnce;
import static io.cdioutbox.internal.jdbc.Rows.NOW;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.agroal.api.AgroalDataSource;
import io.cdioutbox.internal.store.Lanes;
import io.cdioutbox.internal.store.StoreException;
import io.cdioutbox.internal.store.StoreException.Kind;
import io.cdioutbox.spi.LeaseProvider.Lease;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;

abstract class SchemaContract {
    private static final Set<String> FIRST_TABLES = Set.of(
            "delivery",
            "dead_letter",
            "history",
            "archive",
            "archival",
            "queue_hold",
            "lease",
            "event_id",
            "schema_version",
            "schema_lock");

    private final Node node;

    SchemaContract(Node node) {
        this.node = node;
    }

    @Test
    void startsEightNodesAtOnceOnAnEmptyDatabaseAndMigratesOnce() {
        String prefix = Node.newPrefix();
        var migrations = new AtomicInteger();
        try (var nodes = new Node(node.address, Node.options(prefix, true), 8)) {
            DataSource counting = watched(nodes.pool, sql -> {
                if (sql.startsWith("INSERT INTO " + prefix + "schema_version")) {
                    migrations.incrementAndGet();
                }
            });
            atOnce(8, i -> prepare(counting, Node.options(prefix, true)));
            nodes.dropTables();
        }
        assertThat(migrations).as("one for each version").hasValue(2);
    }

    @Test
    void finishesAMigrationThatACrashCutShort() {
        try (var fresh = new Node(node.address, Node.options(Node.newPrefix(), true), 1)) {
            var crashed = new AtomicBoolean();
            DataSource dying = watched(fresh.pool, sql -> {
                if (crashed.get() || sql.contains("lease (")) {
                    crashed.set(true);
                    throw new IllegalStateException("crash");
                }
            });
            assertThatThrownBy(() -> prepare(dying, Node.options(fresh.prefix, true)))
                    .hasMessage("crash");
            fresh.sql("UPDATE outbox_schema_lock SET expires_at = expires_at - 14800");

            fresh.database.prepare();

            assertThat(fresh.database.leases().leases()).isEmpty();
            fresh.dropTables();
        }
    }

    @Test
    void migratesFromVersion1WithoutAStatementOnItsEventsAndKeepsThemUsableByItsRelease() {
        try (Node old = Node.start(node.address, 1)) {
            old.fire(Rows.many(1000, number -> Rows.row(Lanes.FIFO, "event " + number)));
            old.sql("DELETE FROM outbox_schema_version WHERE version = 2");
            Node.TABLES.stream()
                    .filter(table -> !FIRST_TABLES.contains(table))
                    .forEach(table -> old.sql("DROP TABLE outbox_" + table));
            assertThat(refusal(old.pool, Node.options(old.prefix, false)))
                    .contains("is at version 1", "V2__extend_outbox.sql");
            var statements = new ArrayList<String>();

            Database migrated = prepare(watched(old.pool, statements::add), Node.options(old.prefix, true));

            assertThat(statements)
                    .filteredOn(sql -> sql.matches("(?s)(CREATE|ALTER|UPDATE|LOCK) .*"))
                    .isNotEmpty()
                    .noneMatch(sql -> sql.contains(old.prefix + "delivery"));
            assertThat(migrated.store().readRange(Rows.QUEUE, Lanes.FIFO, Lanes.FIFO, 2000))
                    .hasSize(1000);
            assertThat(old.sql("SELECT oldest_usable_version FROM outbox_schema_version WHERE version = 2"))
                    .isEqualTo("1");
            old.dropTables();
        }
    }

    @Test
    void touchesNeitherDdlNorTheLockWhenUpToDate() {
        var statements = new ArrayList<String>();

        prepare(watched(node.pool, statements::add), Node.options(node.prefix, true));

        assertThat(statements).isNotEmpty().noneMatch(sql -> sql.contains("CREATE") || sql.contains("schema_lock"));
    }

    @Test
    void validatesWithoutCreatingAndNamesTheFilesToRun() {
        assertThat(prepare(node.pool, Node.options(node.prefix, false)).describe())
                .containsPattern(" \\d+\\.\\d+");

        assertThat(refusal(node.pool, Node.options(Node.newPrefix(), false)))
                .contains("V1__create_outbox.sql", "io/cdioutbox/schema/", "outbox.schema=create");
    }

    @Test
    void usesANewerSchemaUnlessItNeedsANewerJar() {
        try {
            node.sql("INSERT INTO outbox_schema_version VALUES (41, 1, '1.0.0')");
            prepare(node.pool, Node.options(node.prefix, true));
            node.sql("INSERT INTO outbox_schema_version VALUES (42, 42, '9.1.0')");

            assertThat(refusal(node.pool, Node.options(node.prefix, true)))
                    .contains("schema version 42", "cdi-outbox 9.1.0", "knows schema version 2");
        } finally {
            node.sql("DELETE FROM outbox_schema_version WHERE version > 40");
        }
    }

    @Test
    void refusesADataSourceThatIgnoresJtaAndLeavesNoTrace() {
        try (AgroalDataSource plain = Node.pool(node.address, 1, false)) {
            assertThat(refusal(plain, Node.options(node.prefix, true))).contains("JTA", "outbox.datasource");
        }
        assertThat(node.sql("SELECT COUNT(*) FROM outbox_event_id")).isEqualTo("0");
    }

    @Test
    void reportsAMissingTableAsMisconfigurationNotAsContention() {
        try (Node broken = Node.start(node.address, 1)) {
            broken.dropTables();

            assertThatThrownBy(() -> broken.database.leases().renew(new Lease("a", 1, ""), Duration.ofHours(1)))
                    .isInstanceOfSatisfying(
                            StoreException.class, e -> assertThat(e.kind()).isEqualTo(Kind.MISCONFIGURED));
        }
    }

    static Database prepare(DataSource source, Database.Options options) {
        var database = new Database(() -> source, JTA, () -> NOW, options);
        database.prepare();
        return database;
    }

    static String refusal(DataSource source, Database.Options options) {
        StoreException thrown = catchThrowableOfType(StoreException.class, () -> prepare(source, options));
        assertThat(thrown.kind()).isEqualTo(Kind.MISCONFIGURED);
        return thrown.getMessage();
    }

    /** Shows each statement to the watcher before it is prepared. */
    private static DataSource watched(DataSource source, Consumer<String> watcher) {
        return proxy(DataSource.class, (unused, getConnection, none) -> {
            Connection connection = source.getConnection();
            return proxy(Connection.class, (self, method, arguments) -> {
                if (method.getName().equals("prepareStatement")) {
                    watcher.accept((String) arguments[0]);
                }
                try {
                    return method.invoke(connection, arguments);
                } catch (InvocationTargetException e) {
                    throw e.getCause();
                }
            });
        });
    }

    static <T> T proxy(Class<T> type, InvocationHandler handler) {
        return type.cast(Proxy.newProxyInstance(SchemaContract.class.getClassLoader(), new Class<?>[] {type}, handler));
    }
}
