package io.cdioutbox.internal.jdbc;

import static io.cdioutbox.internal.jdbc.Node.JTA;
import static io.cdioutbox.internal.jdbc.Node.atOnce;
import static io.cdioutbox.internal.jdbc.Rows.HANDLER;
import static io.cdioutbox.internal.jdbc.Rows.HOSTILE;
import static io.cdioutbox.internal.jdbc.Rows.NOW;
import static io.cdioutbox.internal.jdbc.Rows.QUEUE;
import static io.cdioutbox.internal.jdbc.Rows.many;
import static io.cdioutbox.internal.jdbc.Rows.payloads;
import static io.cdioutbox.internal.jdbc.Rows.row;
import static io.cdioutbox.internal.store.Lanes.FIFO;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.cdioutbox.internal.store.Body;
import io.cdioutbox.internal.store.Envelope;
import io.cdioutbox.internal.store.EventWriter;
import io.cdioutbox.internal.store.EventWriter.Claim;
import io.cdioutbox.internal.store.NewRow;
import io.cdioutbox.internal.store.Row;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

abstract class EventWriterContract {
    private final Node node;
    private final EventWriter intake;

    EventWriterContract(Node node) {
        this.node = node;
        this.intake = node.database.writer();
    }

    @Test
    void storesARowOnlyIfItsTransactionCommits() {
        JTA.rolledBack(() -> intake.insert(row(FIFO, "lost")));
        JTA.rolledBack(() -> intake.insertAll(List.of(row(FIFO, "lost"), row(FIFO, "lost"))));
        long id = JTA.inAny(() -> intake.insert(row(FIFO, "kept")));

        assertThat(node.ordered()).extracting(Row::id).containsExactly(id);
    }

    @Test
    void givesBackEveryMemberExactly() {
        var occurredAt = Instant.parse("+100000-02-03T04:05:06.123456789Z");
        var rows = many(
                8,
                i -> new NewRow(
                        new Envelope(
                                UUID.randomUUID().toString(),
                                "\u20ac".repeat(Envelope.MAX_NAME_LENGTH),
                                HOSTILE,
                                Long.MAX_VALUE,
                                "T".repeat(1000),
                                7,
                                NOW,
                                occurredAt,
                                "c".repeat(8192),
                                "t".repeat(8192)),
                        i % 2 == 0 ? new Body(HOSTILE, HOSTILE) : new Body("", ""),
                        0));
        JTA.run(() -> rows.subList(0, 2).forEach(intake::insert));
        node.fire(rows.subList(2, 8));

        assertThat(node.store.readRange(rows.get(0).envelope().queue(), FIFO, Long.MAX_VALUE, 10))
                .map(row -> new NewRow(row.envelope(), row.body(), row.dueAt()))
                .isEqualTo(rows);
    }

    @Test
    void leavesALargeBodyOutOfThePageAndFetchesItWhole() {
        var largest = new Body("k", "p".repeat(Body.INLINE_SIZE - 1));
        var huge = new Body("\u00e9".repeat(10_240), "{\"a\":\"0123456789\"}".repeat(582_542) + "\0\ud800");
        node.fire(row(QUEUE, HANDLER, FIFO, NOW, largest), row(QUEUE, HANDLER, FIFO, NOW, huge));

        List<Row> rows = node.ordered();
        assertThat(rows)
                .extracting(Row::body, Row::size)
                .containsExactly(tuple(largest, 4096), tuple(null, huge.size()));
        assertThat(node.store.body(rows.get(1)).orElseThrow().equals(huge)).isTrue();
        node.store.acknowledge(rows);
        assertThat(node.store.body(rows.get(1))).isEmpty();
    }

    @Test
    void givesRisingIdsInListOrderAndAcrossConnections() {
        var expected = new ArrayList<String>();
        try (Node peer = node.peer(1)) {
            for (int size : new int[] {1, 3, 600, 2, 1}) {
                List<String> payloads = many(size, i -> "row " + (expected.size() + i));
                (size % 2 == 0 ? peer : node).fire(many(size, i -> row(FIFO, payloads.get(i))));
                expected.addAll(payloads);
            }
        }
        assertThat(payloads(node.ordered())).isEqualTo(expected);
    }

    @Test
    void neverUsesAnIdTwice() {
        long first = JTA.inAny(() -> intake.insert(row(FIFO, "a")));
        node.store.acknowledge(node.ordered());

        assertThat(JTA.inAny(() -> intake.insert(row(FIFO, "b")))).isGreaterThan(first);
    }

    @Test
    void findsItsMarksAndLeavesNone() {
        JTA.run(() -> assertThat(List.of(intake.join(), intake.mark())).allMatch(BooleanSupplier::getAsBoolean));

        assertThat(node.database.forgetEventIds(Long.MAX_VALUE, 10)).isZero();
    }

    @Test
    void reportsWhichClaimsASavepointHasUndone() {
        List<Claim> kept = many(300, i -> new Claim(List.of("Type", "Former"), "id" + i, NOW));
        var undone = List.of(new Claim(List.of("Type"), "once", NOW), new Claim(List.of("Type"), "twice", NOW));
        var again = new Claim(List.of("Type"), "twice", NOW + 1);

        JTA.run(() -> {
            kept.forEach(intake::claimEventId);
            node.sql("SAVEPOINT line");
            undone.forEach(intake::claimEventId);
            node.sql("ROLLBACK TO SAVEPOINT line");
            intake.claimEventId(again);

            var all = Stream.of(kept, undone, List.of(again)).flatMap(List::stream);
            assertThat(intake.undone(all.toList())).containsExactlyInAnyOrderElementsOf(undone);
        });
    }

    @Test
    void skipsADuplicateEventIdAndLeavesTheTransactionUsable() {
        assertThat(claim("id", "Old")).isTrue();
        JTA.run(() -> {
            assertThat(claim("id", "Old")).isFalse();
            assertThat(claim("id", "New", "Old")).isFalse();
            assertThat(List.of(claim("id", "Other"), claim("ID", "Old"), claim("id ", "Old"), claim("did", "Ol")))
                    .containsOnly(true);
            intake.insert(row(FIFO, "after"));
        });

        assertThat(payloads(node.ordered())).containsExactly("after");
    }

    @Test
    void forgetsAnEventIdWhoseTransactionRollsBack() {
        JTA.rolledBack(() -> claim("id", "Type"));

        assertThat(claim("id", "Type")).isTrue();
    }

    @Test
    void letsOneOfSixteenTransactionsClaimAnEventIdAndAllCommit() {
        try (Node peer = node.peer(16)) {
            EventWriter shared = peer.database.writer();
            List<Boolean> claims = atOnce(
                    16,
                    i -> JTA.inAny(() -> {
                        boolean isNew = shared.claimEventId(new Claim(List.of("Type"), "id", NOW));
                        shared.insert(row(FIFO, "business"));
                        return isNew;
                    }));
            assertThat(claims).containsOnlyOnce(true);
        }
        assertThat(node.ordered()).hasSize(16);
    }

    @Test
    void forgetsOnlyOldEventIdsAndOnlySoManyAtOnce() {
        JTA.run(() -> many(300, i -> claim("old" + i, "Type")));
        node.clock.set(NOW + 1);
        claim("young", "Type");

        assertThat(node.database.forgetEventIds(NOW + 1, 290)).isEqualTo(290);
        assertThat(node.database.forgetEventIds(NOW + 1, 290)).isEqualTo(10);
        assertThat(claim("old7", "Type")).isTrue();
        assertThat(claim("young", "Type")).isFalse();
    }

    private boolean claim(String id, String... typeNames) {
        return JTA.inAny(() -> intake.claimEventId(new Claim(List.of(typeNames), id, node.clock.get())));
    }
}
