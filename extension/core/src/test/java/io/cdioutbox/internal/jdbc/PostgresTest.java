package io.cdioutbox.internal.jdbc;

import static io.cdioutbox.internal.jdbc.Node.JTA;
import static io.cdioutbox.internal.jdbc.Node.elsewhere;
import static io.cdioutbox.internal.jdbc.Rows.QUEUE;
import static io.cdioutbox.internal.jdbc.Rows.many;
import static io.cdioutbox.internal.jdbc.Rows.row;
import static io.cdioutbox.internal.store.Lanes.FIFO;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.agroal.api.AgroalDataSource;
import io.cdioutbox.Filter;
import io.cdioutbox.databases.DatabaseServer;
import io.cdioutbox.databases.Databases;
import io.cdioutbox.internal.jdbc.admin.BulkUpdates;
import io.cdioutbox.internal.jdbc.dialect.DialectsTest;
import io.cdioutbox.internal.jdbc.sql.Clause;
import io.cdioutbox.internal.store.Row;
import io.cdioutbox.internal.store.StoreException.Kind;
import io.cdioutbox.internal.store.Transactions;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.postgresql.xa.PGXADataSource;

class PostgresTest extends ServerContract {
    private static final int BACKLOG = 30_000;

    @Override
    DatabaseServer open() {
        return Databases.postgres();
    }

    @Override
    String countLockWaits() {
        return "SELECT COUNT(*) FROM pg_locks WHERE NOT granted";
    }

    @ParameterizedTest
    @ValueSource(strings = {"SELECT 1", "VACUUM outbox_delivery", "VACUUM ANALYZE outbox_delivery"})
    void readsNoBacklogWithPlansThatWereMadeForAnEmptyTable(String upkeep) {
        node.fire(many(4, i -> row(i, "")));
        List<Row> strangers = node.ordered();
        try (Node cached = Node.start(node.address, 1)) {
            cached.sql("ALTER TABLE outbox_delivery SET (autovacuum_enabled = false)");
            cached.sql("SET plan_cache_mode = force_generic_plan");
            cached.sql(upkeep);
            for (int i = 0; i < 10; i++) {
                runHotStatements(cached.store, strangers);
            }
            cached.fire(many(BACKLOG, i -> row(i % 3 - 1, "")));
            List<Row> rows = cached.store.readRange(QUEUE, 1, 1, 4);

            long touched = JTA.inAny(() -> {
                long before = rowsTouched(cached);
                runHotStatements(cached.store, rows);
                return rowsTouched(cached) - before;
            });

            assertThat(touched).isBetween(1L, 200L);
        }
    }

    @Test
    void leavesThePlannerAndTheLockTimeoutAsTheyWereForTheRestOfATransaction() {
        node.fire(many(4, i -> row(FIFO, "")));
        String settings = """
                SELECT string_agg(name || setting, ' ' ORDER BY name) FROM pg_settings
                WHERE name <> 'idle_in_transaction_session_timeout'""";
        JTA.run(() -> {
            String ofTheSession = node.sql(settings);
            node.sql("SET LOCAL lock_timeout = '77s'");
            String before = node.sql(settings);
            List<Row> four = node.ordered();
            node.waiting(Filter.all()).count();
            runHotStatementsBeforeTheLast(node.store, four);
            assertThat(node.sql(settings)).isEqualTo(before);

            // Only the commit follows an event's acknowledgement, in a transaction of the outbox's own.
            node.store.acknowledge(four.subList(3, 4));
            assertThat(node.sql(settings)).isEqualTo(ofTheSession);
        });
        assertThat(node.sql("SHOW idle_in_transaction_session_timeout")).isEqualTo("0");
    }

    @Test
    void keepsTheSettingsOfATransactionInWhichAnOperatorActs() {
        node.fire(many(4, i -> row(i, "")));
        node.ordered().forEach(row -> node.store.postpone(row, Rows.FAILURE, Long.MAX_VALUE));
        String settings = "SELECT string_agg(name || setting, ' ' ORDER BY name) FROM pg_settings";

        JTA.run(() -> {
            node.sql("SET LOCAL lock_timeout = '77s'; SET LOCAL enable_sort = off; SET LOCAL jit = off");
            node.sql("SET LOCAL plan_cache_mode = force_generic_plan; SET LOCAL enable_seqscan = off");
            String before = node.sql(settings);

            assertThat(node.waiting(Filter.all()).retryNow()).isEqualTo(4);
            assertThat(node.waiting(Filter.all()).setAside()).isEqualTo(4);
            assertThat(node.dead(Filter.all()).replay()).isEqualTo(4);
            node.waiting(Filter.all()).setAside();
            assertThat(node.dead(Filter.all()).discard()).isEqualTo(4);
            node.database.pause(QUEUE);
            node.database.resume(QUEUE);

            assertThat(node.sql(settings)).isEqualTo(before);
        });
    }

    @Test
    void limitsTheIdleTimeOfATransactionThatItBeginsForAnOperator() {
        node.fire(row(FIFO, ""));
        var limits = new ArrayList<String>();

        node.waiting(Filter.all(), letter -> limits.add(node.sql("SHOW idle_in_transaction_session_timeout")))
                .setAside();

        assertThat(limits).containsExactly("65s");
    }

    @Test
    void leavesNoSessionWaitingForALockedTable() {
        try (var brisk =
                new Node(node.address, new Database.Options(node.prefix, true, null, Duration.ofSeconds(1)), 1)) {
            brisk.database.prepare();
            JTA.run(() -> {
                node.sql("LOCK TABLE outbox_delivery");

                assertThat(elsewhere(() -> Rows.kindOf(brisk.store::summary)).join())
                        .isEqualTo(Kind.CONTENDED);
                assertThat(node.sql(countLockWaits())).isEqualTo("0");
            });
        }
    }

    @Test
    void freesTheRowOfANodeThatFreezesBeforeItCommits() {
        node.fire(row(FIFO, ""));
        List<Row> rows = node.ordered();
        var options = new Database.Options(node.prefix, true, null, Duration.ofMillis(200));
        try (var frozen = new Node(node.address, options, 1)) {
            frozen.database.prepare();

            assertThatThrownBy(() -> JTA.run(() -> {
                        frozen.store.acknowledge(rows);
                        assertThat(elsewhere(() -> node.store.acknowledge(rows)).join())
                                .isTrue();
                    }))
                    .isInstanceOf(Transactions.CommitFailed.class);
        }
    }

    @Test
    void blamesNeitherTheNetworkNorALockForAnErrorThatAHandlerSwallowed() {
        node.fire(row(FIFO, ""));
        List<Row> rows = node.ordered();

        JTA.rolledBack(() -> {
            assertThatThrownBy(() -> node.sql("SELECT 1 / 0")).hasMessageContaining("zero");
            assertThat(Rows.kindOf(() -> node.store.acknowledge(rows))).isEqualTo(Kind.REFUSED);
        });
    }

    @Test
    void namesTheRemedyWhenTheTransactionHasAnotherDataSource() {
        try (Node entities = node.peer(1)) {
            JTA.rolledBack(() -> {
                entities.sql("SELECT 1");
                assertThatThrownBy(() -> node.database.writer().insert(row(FIFO, "")))
                        .hasMessageContainingAll("XA", "outbox.datasource");
            });
        }
    }

    @Test
    void commitsInTwoPhasesBesideAnotherXaResource() {
        node.fire(row(FIFO, "handled"));
        List<Row> rows = node.ordered();
        try (AgroalDataSource one = Node.pool(node.address, 1, true, PGXADataSource.class);
                AgroalDataSource other = Node.pool(databases.create(), 1, true, PGXADataSource.class)) {
            Database outbox = SchemaContract.prepare(one, Node.options(node.prefix, true));
            Database beside = SchemaContract.prepare(other, Node.options(node.prefix, true));

            JTA.run(() -> {
                beside.writer().insert(row(FIFO, "written"));
                assertThat(outbox.store().acknowledge(rows)).isTrue();
            });

            assertThat(node.ordered()).isEmpty();
            assertThat(beside.store().summary().occupied()).containsExactly(QUEUE);
        }
    }

    @Test
    void validatesTablesThatTheShippedFileMadeAsItIs() throws IOException {
        node.address.execute(DialectsTest.script("postgresql"));

        assertThat(SchemaContract.prepare(node.pool, Node.options("outbox_", false))
                        .describe())
                .matches("PostgreSQL [\\d.]+");
    }

    @Test
    void setsAsideAndReplaysMoreThanItHoldsInMemory() {
        int count = BulkUpdates.PART + 10;
        node.fire(many(count, i -> row(FIFO, "")));

        assertThat(node.waiting(Filter.all()).setAside()).isEqualTo(count);
        assertThat(node.dead(Filter.all()).replay()).isEqualTo(count);
    }

    @Test
    void changesAHundredThousandRowsAndReportsEachPart() {
        int count = 100_000;
        node.fire(many(count, i -> row(i, "")));
        var counts = new ArrayList<Long>();

        assertThat(node.waiting(Filter.all()).setAside(counts::add)).isEqualTo(count);

        assertThat(counts).isSorted().endsWith((long) count).hasSizeGreaterThan(count / Clause.MAX_LIST);
        assertThat(node.waiting(Filter.all()).count()).isZero();
        assertThat(node.dead(Filter.all()).count()).isEqualTo(count);
    }

    private static long rowsTouched(Node node) {
        return Long.parseLong(node.sql("""
                SELECT pg_stat_get_xact_tuples_returned('outbox_delivery'::regclass)
                    + pg_stat_get_xact_tuples_returned('outbox_delivery_pkey'::regclass)"""));
    }
}
