package io.cdioutbox.internal.jdbc;

import static io.cdioutbox.internal.jdbc.Node.JTA;
import static io.cdioutbox.internal.jdbc.Rows.FAILURE;
import static io.cdioutbox.internal.jdbc.Rows.NOW;
import static io.cdioutbox.internal.jdbc.Rows.QUEUE;
import static io.cdioutbox.internal.jdbc.Rows.payloads;
import static org.assertj.core.api.Assertions.assertThat;

import io.cdioutbox.DeadLetter;
import io.cdioutbox.Filter;
import io.cdioutbox.internal.jdbc.table.NameTable;
import io.cdioutbox.internal.store.Body;
import io.cdioutbox.internal.store.Lanes;
import io.cdioutbox.internal.store.NewRow;
import io.cdioutbox.internal.store.Row;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Events with a name replace each other and can be cancelled, wherever their rows have moved. */
abstract class NamesContract {
    private static final String NAME = "order 1 " + Rows.HOSTILE;
    private static final String ODD_HANDLER = "Mail #send(a, b)\n100%";

    private final Node node;

    NamesContract(Node node) {
        this.node = node;
    }

    @AfterEach
    void aNameIsStoredOnlyWhileOneOfItsEventsWaits() {
        if (waiting().isEmpty()) {
            assertThat(node.sql("SELECT COUNT(*) FROM outbox_name")).isEqualTo("0");
        }
    }

    @Test
    void theLatestJoinsTheEndOfItsLaneAndLeavesOtherNamesAndHandlersAlone() {
        NewRow forAnother = Rows.row(QUEUE, ODD_HANDLER, Lanes.FIFO, NOW, new Body(null, "another handler"));
        fire(named(Lanes.FIFO, "first"), named(NAME, forAnother), named("other", Rows.row(Lanes.FIFO, "other name")));
        fire(
                Rows.row(Lanes.FIFO, "a"),
                named(Lanes.FIFO, "second"),
                Rows.row(Lanes.FIFO, "b"),
                named(Lanes.FIFO, "third"),
                Rows.row(Lanes.FIFO, "c"));

        assertThat(payloads(node.ordered())).containsExactly("another handler", "other name", "a", "b", "third", "c");
        assertThat(node.waiting(Filter.all()).list())
                .allMatch(event -> event.event().headers().isEmpty());

        assertThat(cancel(node)).isTrue();
        assertThat(cancel(node)).isFalse();
        assertThat(payloads(node.ordered())).containsExactly("other name", "a", "b", "c");
        assertThat(node.store.acknowledge(node.ordered())).isTrue();
    }

    @Test
    void aNameFollowsItsRowWithoutASearch() {
        fire(named(NAME, Rows.delayed(Lanes.UNORDERED, "moves", NOW + 5)));
        node.fire(Rows.delayed(Lanes.UNORDERED, "before", NOW + 4), Rows.delayed(Lanes.UNORDERED, "after", NOW + 6));
        node.store.promote(QUEUE, NOW + 6, 10);
        assertThat(payloads(node.unordered())).containsExactly("before", "moves", "after");
        Row promoted = node.unordered().get(1);
        assertThat(node.sql("SELECT copies FROM outbox_name")).contains(" -1 " + promoted.id() + " ");

        node.store.postpone(promoted, FAILURE, NOW + 50);
        assertThat(node.sql("SELECT copies FROM outbox_name")).contains(" " + Lanes.parkedUntil(NOW + 50) + " ");
        node.waiting(Filter.all()).retryNow();

        assertThat(cancel(node)).isTrue();
        assertThat(payloads(node.unordered())).containsExactly("before", "after");
        assertThat(waiting()).hasSize(2);
    }

    @Test
    void aRowThatTheFirstReleaseHasMovedIsStillFound() {
        fire(named(NAME, Rows.delayed(Lanes.FIFO, "moved", NOW + 5)));
        asTheFirstRelease(() -> node.store.promote(QUEUE, NOW + 5, 10));
        assertThat(cancel(node)).isTrue();

        fire(named(Lanes.UNORDERED, "parked"));
        asTheFirstRelease(this::failOnce);
        assertThat(cancel(node)).isTrue();

        fire(named(NAME, Rows.delayed(Lanes.UNORDERED, "moved by both releases", NOW + 5)));
        asTheFirstRelease(() -> node.store.promote(QUEUE, NOW + 5, 10));
        failOnce();
        node.store.promote(QUEUE, NOW + 50, 10);
        assertThat(cancel(node)).isTrue();
        assertThat(waiting()).isEmpty();
    }

    @Test
    void aDeadLetterOfTheFirstReleaseComesBackWithoutItsName() {
        Runnable failAndPromote = () -> {
            failOnce();
            node.store.promote(QUEUE, NOW + 50, 10);
        };
        List<Runnable> afterTheReplay = List.of(
                () -> {},
                this::failOnce,
                failAndPromote,
                () -> asTheFirstRelease(this::failOnce),
                () -> asTheFirstRelease(failAndPromote));
        for (Runnable next : afterTheReplay) {
            for (boolean replaces : List.of(true, false)) {
                fire(named(NAME, Rows.delayed(Lanes.UNORDERED, "replayed", NOW + 5)));
                asTheFirstRelease(() -> node.waiting(Filter.all()).setAside());
                node.dead(Filter.all()).replay();
                next.run();

                if (replaces) {
                    fire(named(Lanes.UNORDERED, "later"));
                }
                assertThat(cancel(node)).isEqualTo(replaces);

                node.store.promote(QUEUE, NOW + 50, 10);
                assertThat(payloads(node.unordered())).containsExactly("replayed");
                assertThat(node.store.acknowledge(node.unordered())).isTrue();
                assertThat(waiting()).isEmpty();
            }
        }
    }

    /** That release changes rows as this one does, but leaves their names as they were. */
    private void asTheFirstRelease(Runnable change) {
        String copies = node.sql("SELECT copies FROM outbox_name");
        change.run();
        node.sql("DELETE FROM outbox_name");
        JTA.run(() -> {
            try (var connection = node.pool.getConnection();
                    var insert = connection.prepareStatement(
                            "INSERT INTO " + node.prefix + "name (name_hash, copies) VALUES (?, ?)")) {
                insert.setBytes(1, HexFormat.of().parseHex(hashes(NAME).get(0)));
                insert.setString(2, copies);
                insert.executeUpdate();
            } catch (SQLException e) {
                throw new AssertionError(e);
            }
        });
    }

    private void failOnce() {
        assertThat(node.store.postpone(node.unordered().get(0), FAILURE, NOW + 50))
                .isTrue();
    }

    @Test
    void formerNamesOfTheTypeAndTheHandlerAreReplacedToo() {
        fire(named(Lanes.FIFO, "old"));
        NewRow renamed = Rows.row(QUEUE, "renamed", Lanes.FIFO, NOW, new Body(null, "new"));
        var name = new NewRow.Name(
                NameTable.hashes(List.of("order.placed", "OrderPlaced"), NAME), Set.of("renamed", Rows.HANDLER));
        fire(new NewRow(renamed.envelope(), renamed.body(), 0, name));

        assertThat(waiting()).containsExactly("new");
        assertThat(node.sql("SELECT COUNT(*) FROM outbox_name")).isEqualTo("1");
    }

    @Test
    void aReplacedCallCommitsOnceAndNeverAfterALaterOne() {
        List<Row> running = new ArrayList<>();
        for (String payload : List.of("1", "2", "3", "4")) {
            fire(named(Lanes.UNORDERED, payload));
            running.addAll(node.unordered());
        }
        assertThat(node.store.mayRunReplaced(running.get(1))).isTrue();

        assertThat(acknowledge(running.get(1))).isTrue();
        assertThat(acknowledge(running.get(1))).isFalse();
        assertThat(acknowledge(running.get(0))).isFalse();
        assertThat(acknowledge(running.get(3))).isTrue();
        assertThat(acknowledge(running.get(2))).isFalse();

        fire(named(Lanes.UNORDERED, "5"));
        fire(named(NAME, Rows.delayed(Lanes.UNORDERED, "6", NOW + 5)));
        assertThat(running).noneMatch(this::acknowledge);
    }

    @Test
    void aCancelStopsTheCallsOfAllThatItsEventReplaced() {
        fire(named(Lanes.UNORDERED, "1"));
        Row replaced = node.unordered().get(0);
        fire(named(NAME, Rows.delayed(Lanes.UNORDERED, "2", NOW + 5)));
        assertThat(node.store.mayRunReplaced(replaced))
                .as("it waits for the delay")
                .isFalse();

        assertThat(cancel(node)).isTrue();
        assertThat(acknowledge(replaced)).isFalse();
    }

    /** It has no row that an erasure could find. */
    @Test
    void aReplacedCallThatCommitsLeavesNoHistory() {
        fire(named(Lanes.UNORDERED, "1"));
        List<Row> replaced = node.unordered();
        fire(named(Lanes.UNORDERED, "2"));

        assertThat(node.database.storeWithHistory(row -> true).acknowledge(replaced))
                .isTrue();
        assertThat(node.database.storeWithHistory(row -> true).acknowledge(node.unordered()))
                .isTrue();

        assertThat(node.sql("SELECT COUNT(*) FROM outbox_history")).isEqualTo("1");
    }

    @Test
    void deadLettersStayAndComeBackWithoutTheirName() {
        fire(named(Lanes.UNORDERED, "failed"));
        node.store.deadLetter(node.unordered().get(0), FAILURE, DeadLetter.Reason.HANDLER_FAILED);
        assertThat(node.sql("SELECT COUNT(*) FROM outbox_name")).isEqualTo("0");
        fire(named(Lanes.UNORDERED, "set aside"));
        node.waiting(Filter.all()).setAside();
        assertThat(node.sql("SELECT COUNT(*) FROM outbox_name")).isEqualTo("0");
        assertThat(cancel(node)).isFalse();

        fire(named(Lanes.UNORDERED, "latest"));
        assertThat(node.dead(Filter.all()).replay()).isEqualTo(2);
        assertThat(node.store.acknowledge(node.unordered().subList(1, 3))).isTrue();

        assertThat(waiting()).containsExactly("latest");
        assertThat(cancel(node)).isTrue();
    }

    @Test
    void aCancelRacesAPromotionAndAnAcknowledgementAndExactlyOneWins() {
        try (Node peer = node.peer(2)) {
            for (int round = 0; round < 25; round++) {
                fire(named(NAME, Rows.delayed(Lanes.UNORDERED, "round " + round, NOW + 1)));
                int reads = round % 5;
                BooleanSupplier cancels = () -> {
                    Rows.many(2 * reads, i -> peer.store.summary());
                    return cancel(peer);
                };
                BooleanSupplier handles = () -> {
                    peer.store.promote(QUEUE, NOW + 1, 10);
                    return peer.unordered().stream().anyMatch(row -> peer.store.acknowledge(List.of(row)));
                };

                assertThat(Node.atOnce(2, side -> (side == 0 ? cancels : handles).getAsBoolean()))
                        .containsExactlyInAnyOrder(true, false);
            }
        }
        assertThat(waiting()).isEmpty();
    }

    @Test
    void racingReplacementsLeaveOneEventAndEachThreadsEventsCommitInOrder() {
        var firing = new AtomicInteger(3);
        var handled = new CopyOnWriteArrayList<String>();
        try (Node peer = node.peer(4)) {
            Node.atOnce(4, thread -> {
                if (thread < 3) {
                    try {
                        Rows.many(
                                20,
                                i -> JTA.inNew(Duration.ofMinutes(1), () -> peer.database
                                        .writer()
                                        .insertReplacing(
                                                List.of(named(Lanes.UNORDERED, "%d %02d".formatted(thread, i))))));
                    } finally {
                        firing.decrementAndGet();
                    }
                }
                while (thread == 3 && firing.get() > 0) {
                    List<Row> rows = peer.unordered();
                    assertThat(rows.size()).isLessThan(2);
                    if (!rows.isEmpty() && peer.store.acknowledge(rows)) {
                        handled.addAll(payloads(rows));
                    }
                }
                return true;
            });
        }
        assertThat(waiting().size()).isLessThan(2);
        handled.addAll(waiting());

        assertThat(handled.get(handled.size() - 1)).endsWith(" 19");
        for (String thread : List.of("0", "1", "2")) {
            assertThat(handled.stream().filter(payload -> payload.startsWith(thread)))
                    .doesNotHaveDuplicates()
                    .isSorted();
        }
    }

    private boolean acknowledge(Row row) {
        return node.store.acknowledge(List.of(row));
    }

    private void fire(NewRow... rows) {
        JTA.run(() -> node.database.writer().insertReplacing(List.of(rows)));
    }

    private static boolean cancel(Node on) {
        return on.database.writer().cancel(hashes(NAME), Set.of());
    }

    private List<String> waiting() {
        return node.waiting(Filter.all()).stream()
                .map(event -> event.event().payload())
                .toList();
    }

    private static NewRow named(long lane, String payload) {
        return named(NAME, Rows.row(lane, payload));
    }

    private static NewRow named(String name, NewRow row) {
        var names = new NewRow.Name(hashes(name), Set.of(row.envelope().handler()));
        return new NewRow(row.envelope(), row.body(), row.notBefore(), names);
    }

    private static List<String> hashes(String name) {
        return NameTable.hashes(List.of("OrderPlaced"), name);
    }
}
