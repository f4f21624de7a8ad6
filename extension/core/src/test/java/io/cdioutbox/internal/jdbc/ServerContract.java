package io.cdioutbox.internal.jdbc;

import static io.cdioutbox.internal.jdbc.Node.JTA;
import static io.cdioutbox.internal.jdbc.Node.elsewhere;
import static io.cdioutbox.internal.jdbc.Rows.FAILURE;
import static io.cdioutbox.internal.jdbc.Rows.HANDLER;
import static io.cdioutbox.internal.jdbc.Rows.NOW;
import static io.cdioutbox.internal.jdbc.Rows.QUEUE;
import static io.cdioutbox.internal.jdbc.Rows.many;
import static io.cdioutbox.internal.jdbc.Rows.row;
import static io.cdioutbox.internal.store.Lanes.FIFO;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static org.awaitility.Awaitility.await;

import io.agroal.api.AgroalDataSource;
import io.cdioutbox.Filter;
import io.cdioutbox.databases.DatabaseServer;
import io.cdioutbox.internal.store.EventWriter.Claim;
import io.cdioutbox.internal.store.NewRow;
import io.cdioutbox.internal.store.QueuePage;
import io.cdioutbox.internal.store.Row;
import io.cdioutbox.internal.store.RowStore;
import io.cdioutbox.internal.store.Shards;
import io.cdioutbox.internal.store.StoreException;
import io.cdioutbox.internal.store.StoreException.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What the store must also do on a database that is a server, with row locks and with outages. */
abstract class ServerContract extends DatabaseContract {

    @Override
    abstract DatabaseServer open();

    @Test
    void isUnreachableWhileTheServerIsDownAndPreparesOnceItIsBack() {
        var server = (DatabaseServer) databases;
        try (var late = new Node(node.address, Node.options(node.prefix, true), 1)) {
            server.dropConnections();
            assertThat(Rows.kindOf(node.store::summary)).isEqualTo(Kind.UNREACHABLE);
            server.crash();
            try {
                assertThat(Rows.kindOf(late.database::prepare)).isEqualTo(Kind.UNREACHABLE);
                assertThat(Rows.kindOf(late.store::summary)).isEqualTo(Kind.UNREACHABLE);
            } finally {
                server.restart();
                node.pool.flush(AgroalDataSource.FlushMode.ALL);
            }

            late.database.prepare();

            assertThat(late.store.summary().occupied()).isEmpty();
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2})
    void refusesAnAcknowledgementThatWaitedForAnOperatorsChange(int count) {
        node.fire(many(count, i -> row(FIFO, "")));
        List<Row> running = node.ordered();
        try (Node peer = node.peer(2)) {
            CompletableFuture<Boolean> acknowledged = JTA.inAny(() -> {
                node.waiting(Filter.all()).setAside();
                var waiting = elsewhere(() -> peer.store.acknowledge(running));
                await().until(() -> !peer.sql(countLockWaits()).equals("0"));
                return waiting;
            });
            assertThat(acknowledged.join()).isFalse();
        }
        assertThat(node.dead(Filter.all()).count()).isEqualTo(count);
    }

    @Test
    void storesTheSecondOfTwoDuplicatesWhenTheFirstRollsBack() {
        var second = new ArrayList<CompletableFuture<Boolean>>();
        try (Node peer = node.peer(2)) {
            JTA.rolledBack(() -> {
                node.database.writer().claimEventId(new Claim(List.of("Old"), "id", 0));
                second.add(elsewhere(() -> JTA.inAny(
                        () -> peer.database.writer().claimEventId(new Claim(List.of("New", "Old"), "id", 0)))));
                await().until(() -> !peer.sql(countLockWaits()).equals("0"));
            });
            assertThat(second.get(0).join()).isTrue();
        }
    }

    @Test
    void quotesNothingOfARowThatTheDatabaseRefuses() {
        try (Node strict = Node.start(node.address, 1)) {
            strict.sql("ALTER TABLE outbox_delivery ADD CHECK (body_size < 3)");
            NewRow secret = row(FIFO, "secret");

            for (Runnable fire : List.<Runnable>of(
                    () -> strict.database.writer().insert(secret), () -> strict.fire(secret, secret))) {
                StoreException thrown = catchThrowableOfType(StoreException.class, fire::run);
                assertThat(thrown.kind()).isEqualTo(Kind.REFUSED);
                assertThat(Rows.printed(thrown)).contains("SQLState").doesNotContain("secret");
            }
        }
    }

    @Test
    void keepsItsTablesInTheSchemaThatThePrefixNames() {
        try (var other = new Node(node.address, Node.options("shop.events_", true), 1)) {
            assertThatThrownBy(other.database::prepare).hasMessageContaining("outbox.table-prefix");
            node.sql("CREATE SCHEMA shop");

            other.database.prepare();
            other.fire(row(FIFO, "a"));

            assertThat(node.sql("SELECT payload FROM shop.events_delivery")).isEqualTo("a");
            assertThat(other.store.acknowledge(other.ordered())).isTrue();
        }
    }

    /** All that the relay runs for each event or each poll, on four rows of lane 1. */
    static void runHotStatements(RowStore store, List<Row> four) {
        runHotStatementsBeforeTheLast(store, four);
        store.acknowledge(four.subList(3, 4));
    }

    static void runHotStatementsBeforeTheLast(RowStore store, List<Row> four) {
        store.summary();
        store.readUnordered(QUEUE, 0, Shards.ALL, Set.of(), 10);
        store.readUnordered(QUEUE, 0, new Shards(Shards.ALL.bits() - 1), Set.of("other"), 10);
        store.readRange(QUEUE, FIFO, Long.MAX_VALUE, 10);
        store.readLanes(QUEUE, List.of(0L, 1L), 10);
        if (store.readsManyQueuesAtOnce()) {
            store.readPages(List.of(
                    new QueuePage(QUEUE, List.of(0L, 1L), 0, Shards.ALL, 10),
                    new QueuePage("other", List.of(-1L), 1, new Shards(1), 10)));
        }
        store.promote(QUEUE, NOW, 10);
        store.body(four.get(0));
        store.hasEarlier(QUEUE, 1, Set.of(HANDLER), Long.MAX_VALUE);
        store.markStarted(four, "node");
        store.postpone(four.get(0), FAILURE, NOW);
        store.acknowledge(four.subList(1, 3));
    }

    /** A query for the number of statements that wait for a row. */
    abstract String countLockWaits();
}
