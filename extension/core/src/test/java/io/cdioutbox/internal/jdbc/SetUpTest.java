package io.cdioutbox.internal.jdbc;

import static io.cdioutbox.internal.jdbc.Node.JTA;
import static io.cdioutbox.internal.jdbc.Rows.NOW;
import static io.cdioutbox.internal.jdbc.Rows.QUEUE;
import static io.cdioutbox.internal.jdbc.Rows.many;
import static io.cdioutbox.internal.jdbc.Rows.payloads;
import static io.cdioutbox.internal.jdbc.Rows.row;
import static io.cdioutbox.internal.store.Lanes.FIFO;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.agroal.api.AgroalDataSource;
import io.cdioutbox.DeadLetter;
import io.cdioutbox.Failure;
import io.cdioutbox.Filter;
import io.cdioutbox.databases.DatabaseServer;
import io.cdioutbox.databases.Databases;
import io.cdioutbox.databases.TestDatabase;
import io.cdioutbox.internal.jdbc.connection.TimeLimit;
import io.cdioutbox.internal.store.Body;
import io.cdioutbox.internal.store.Row;
import io.cdioutbox.spi.LeaseProvider.Lease;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.logging.Logger;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Databases and data sources that are not set up in the plain way. */
class SetUpTest {
    private static final String TEXT = "\u0141\u00f3d\u017a \u6771\u4eac 5 \u20ac \ud83d\ude00 ";

    @AutoClose
    private static final DatabaseServer POSTGRES = Databases.postgres();

    @AutoClose
    private static final DatabaseServer MARIADB = Databases.mariadb();

    @AutoClose
    private static final Databases H2 = Databases.h2();

    static Stream<Arguments> tenants() {
        return Stream.of(
                arguments(POSTGRES, "SET search_path = acme"),
                arguments(MARIADB, "USE acme"),
                arguments(H2, "SET SCHEMA acme"));
    }

    @ParameterizedTest(autoCloseArguments = false)
    @MethodSource("tenants")
    void storesATenantsEventWhereTheWorkersLook(Databases databases, String enter) {
        try (Node node = Node.start(databases.create(), 1);
                Node worker = node.peer(1)) {
            node.sql("CREATE SCHEMA acme");
            try (var tenants = new Node(node.address, Node.options("acme." + node.prefix, true), 1)) {
                tenants.database.prepare();
                node.sql(enter);

                node.fire(row(FIFO, "for acme"));

                assertThat(payloads(worker.ordered())).containsExactly("for acme");
                assertThat(node.store.acknowledge(worker.ordered())).isTrue();
                assertThat(warningsAtStart(node)).isEmpty();

                tenants.fire(row(FIFO, "stranded"), row(FIFO, "stranded"));
                assertThat(warningsAtStart(node)).singleElement().asString().containsPattern("(?i)acme.?=2");

                tenants.database.leases().renew(new Lease("another application", 1, ""), Duration.ofHours(1));
                assertThat(warningsAtStart(node)).isEmpty();
            }
        }
    }

    @Test
    void theDocumentedStatementRescuesStrandedEvents() throws IOException {
        TestDatabase address = POSTGRES.create();
        address.execute("CREATE SCHEMA acme");
        String docs = Files.readString(Path.of("../../docs/databases.md"));
        String rescue = docs.substring(docs.indexOf("WITH moved")).split(";", 2)[0];
        try (var primary = new Node(address, Node.options("outbox_", true), 1);
                var tenant = new Node(address, Node.options("acme.outbox_", true), 1)) {
            primary.database.prepare();
            tenant.database.prepare();
            primary.fire(row(FIFO, "a"));
            tenant.fire(row(FIFO, "b"), row(FIFO, "c"));

            address.execute(rescue);

            assertThat(payloads(primary.ordered())).containsExactly("a", "b", "c");
        }
    }

    @Test
    void worksInASchemaWhoseNameNeedsQuotes() {
        TestDatabase database = POSTGRES.create();
        String schema = "\"A.b ? $1 \\ \"\" outbox_\"";
        database.execute(
                "CREATE SCHEMA " + schema, "ALTER DATABASE " + nameOf(database) + " SET search_path = " + schema);
        try (Node node = Node.start(database, 1)) {
            node.sql("SET search_path = public");
            node.fire(row(FIFO, "a"));

            assertThat(node.store.acknowledge(node.ordered())).isTrue();
            assertThat(node.store.summary().occupied()).isEmpty();
        }
    }

    @Test
    void followsARouteWithinItsDatabaseAndRefusesOneToAnother() {
        TestDatabase address = POSTGRES.create();
        try (Node primary = Node.start(address, 1);
                var elsewhere = new Node(POSTGRES.create(), Node.options(primary.prefix, true), 1);
                AgroalDataSource beside = Node.pool(with(address, "?currentSchema=acme"), 1, true)) {
            elsewhere.database.prepare();
            var route = new AtomicReference<DataSource>(primary.pool);
            Database routed = SchemaContract.prepare(
                    SchemaContract.proxy(DataSource.class, (self, method, none) -> route.get()
                            .getConnection()),
                    Node.options(primary.prefix, true));
            Runnable fire = () -> JTA.run(() -> routed.writer().insert(row(FIFO, "routed")));

            route.set(beside);
            fire.run();
            assertThat(payloads(primary.ordered())).containsExactly("routed");

            route.set(elsewhere.pool);
            assertThatThrownBy(fire::run).hasMessageContaining("another database");
            assertThatThrownBy(() -> routed.pause(QUEUE)).hasMessageContaining("another database");
            assertThat(elsewhere.ordered()).isEmpty();

            // The workers are led there too, as after a failover.
            routed.store().summary();
            fire.run();
            assertThat(payloads(elsewhere.ordered())).containsExactly("routed");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"LATIN1", "WIN1252", "EUC_JP"})
    void keepsAnyTextInADatabaseWithoutUnicode(String encoding) {
        assertKeepsText(encodedIn(encoding));
    }

    @Test
    void keepsAnyTextThroughADriverWithoutUnicode() {
        TestDatabase address = with(MARIADB.create(), "&characterEncoding=ISO-8859-1");
        assertKeepsText(new TestDatabase(address.url().replace("mariadb", "mysql"), address.user(), ""));
    }

    @Test
    void findsANameThatWasStoredUnescapedOrElseRefusesToStart() {
        try (Node latin = Node.start(encodedIn("LATIN1"), 1);
                Node japanese = Node.start(encodedIn("EUC_JP"), 1)) {
            latin.fire(row(FIFO, "a"));
            latin.sql("UPDATE outbox_delivery SET queue = 'caf\u00e9'");
            japanese.fire(row(FIFO, "a"));
            japanese.sql("UPDATE outbox_delivery SET queue = '\u6771\u4eac'");

            assertThat(latin.store.readRange("caf\u00e9", FIFO, FIFO, 1)).hasSize(1);
            assertThat(SchemaContract.refusal(japanese.pool, Node.options(japanese.prefix, true)))
                    .contains("\u6771\u4eac", "encoding");
        }
    }

    @ParameterizedTest
    @CsvSource({"PostgreSQL 15.2-YB-2.25.0.0-b0, YugabyteDB", "CockroachDB CCL v24.1.0, CockroachDB"})
    void refusesADatabaseThatOnlyCallsItselfPostgres(String version, String name) {
        TestDatabase database = POSTGRES.create();
        database.execute("CREATE FUNCTION version() RETURNS text LANGUAGE sql AS $$ SELECT '" + version + "' $$");
        try (AgroalDataSource pool = Node.pool(with(database, "?currentSchema=public,pg_catalog"), 1, true)) {
            assertThat(SchemaContract.refusal(pool, Node.options("outbox_", true)))
                    .contains(name, "Order needs");
        }
    }

    @Test
    void leavesNoTimeoutOnAConnectionAndKeepsItsOwn() throws SQLException {
        try (Connection connection = POSTGRES.create().connect()) {
            TimeLimit limit = TimeLimit.on(connection, Duration.ofSeconds(3));
            assertThat(connection.getNetworkTimeout()).isEqualTo(3000);
            limit.close();
            assertThat(connection.getNetworkTimeout()).isZero();

            connection.setNetworkTimeout(Runnable::run, 77_000);
            TimeLimit.on(connection, Duration.ofSeconds(3)).close();
            assertThat(connection.getNetworkTimeout()).isEqualTo(77_000);
        }
    }

    @Test
    void listsAndReplaysALetterWhoseReasonIsOfALaterRelease() {
        try (Node node = Node.start(H2.create(), 1)) {
            node.fire(row(FIFO, "a"));
            node.waiting(Filter.all()).setAside();
            node.sql("UPDATE outbox_dead_letter SET reason = 'NOVELTY'");

            assertThat(node.dead(Filter.all()).list()).hasSize(1);
            assertThat(node.dead(Filter.all()).replay()).isEqualTo(1);
        }
    }

    private static void assertKeepsText(TestDatabase database) {
        try (Node node = Node.start(database, 1)) {
            var body = new Body(TEXT, TEXT);
            var failure = new Failure("E", TEXT);
            node.fire(many(5, i -> row(TEXT, TEXT, FIFO, NOW, body)));

            List<Row> rows = node.store.readRange(TEXT, FIFO, FIFO, 5);
            assertThat(rows).hasSize(5).extracting(Row::body).containsOnly(body);
            assertThat(node.store.postpone(rows.get(0), failure, NOW)).isTrue();
            assertThat(node.store.deadLetter(rows.get(1), failure, DeadLetter.Reason.HANDLER_FAILED))
                    .isTrue();
            assertThat(node.dead(Filter.all().key(TEXT)).list())
                    .extracting(DeadLetter::lastFailure)
                    .containsExactly(failure);
        }
    }

    private static List<String> warningsAtStart(Node node) {
        var warnings = new ArrayList<String>();
        Logger log = Logger.getLogger(Database.class.getPackageName() + ".schema.SchemaResolver");
        log.setFilter(line -> !warnings.add(line.getMessage()));
        try {
            node.peer(1).close();
            return warnings;
        } finally {
            log.setFilter(null);
        }
    }

    private static TestDatabase encodedIn(String encoding) {
        TestDatabase other = POSTGRES.create();
        other.execute("CREATE DATABASE %s_encoded ENCODING '%s' LOCALE 'C' TEMPLATE template0"
                .formatted(nameOf(other), encoding));
        return with(other, "_encoded");
    }

    private static String nameOf(TestDatabase database) {
        return database.column("SELECT current_database()").get(0);
    }

    private static TestDatabase with(TestDatabase database, String endOfUrl) {
        return new TestDatabase(database.url() + endOfUrl, database.user(), database.password());
    }
}
