package io.cdioutbox.weld;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.cdioutbox.Filter;
import io.cdioutbox.databases.Databases;
import jakarta.enterprise.event.Event;
import jakarta.transaction.RollbackException;
import jakarta.transaction.UserTransaction;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Whatever savepoints the caller rolls back to, the events of what commits are stored, or the commit fails. */
class SavepointTest extends WithFiring {

    @ParameterizedTest
    @CsvSource({"600, 501, 0", "3, 1, 0", "30, 7, 200000"})
    void everyLineOfAnImportHasItsEvent(int lines, int rolledBack, int padding) {
        start(manual(Steps.class));

        node.transaction(() -> {
            for (int line = 1; line <= lines; line++) {
                sql("SAVEPOINT line");
                node.fire(new Step(String.valueOf(line), "x".repeat(padding)));
                sql(line == rolledBack ? "ROLLBACK TO SAVEPOINT line" : "RELEASE SAVEPOINT line");
            }
        });

        assertThat(storedKeys())
                .isEqualTo(IntStream.rangeClosed(1, lines)
                        .mapToObj(String::valueOf)
                        .toList());
    }

    @Test
    void anEventThatIsFiredAfterItsSavepointExistsOnlyIfItsLineDoes() {
        start(manual(Steps.class));
        List<String> lines = List.of("1", "bad", "3");
        Event<Object> imported = events();

        node.transaction(() -> {
            for (String line : lines) {
                if (importWithinSavepoint(line)) { // false if it rolled back
                    imported.fire(new Step(line, "imported"));
                }
            }
        });

        assertThat(storedKeys()).isEqualTo(written()).containsExactly("1", "3");
    }

    private boolean importWithinSavepoint(String line) throws SQLException {
        sql("SAVEPOINT line");
        write(line);
        boolean good = !line.equals("bad");
        sql(good ? "RELEASE SAVEPOINT line" : "ROLLBACK TO SAVEPOINT line");
        return good;
    }

    @Test
    void anEventWithAnIdIsTakenBackWithItsLine() {
        start(manual(Steps.class));

        node.transaction(() -> {
            fireWithId("kept", "1");
            sql("SAVEPOINT line");
            fireWithId("dropped", "2");
            fireWithId("first try", "3");
            sql("ROLLBACK TO SAVEPOINT line");
            fireWithId("second try", "3");
        });
        node.transaction(() -> fireWithId("sent again", "2"));

        assertThat(storedKeys()).containsExactly("kept", "second try", "sent again");
    }

    @Test
    void anIdThatAnotherTransactionTookMeanwhileIsStoredOnce() {
        start(manual(Steps.class));

        node.transaction(() -> {
            sql("SAVEPOINT line");
            fireWithId("rolled back", "1");
            sql("ROLLBACK TO SAVEPOINT line");
            atOnce(1, n -> node.inTransaction(() -> fireWithId("committed", "1")));
        });

        assertThat(storedKeys()).containsExactly("committed");
    }

    @Test
    void undoingWhatACallOnTheOutboxWroteFailsTheCommit() throws Exception {
        start(manual(Steps.class));
        var transaction = node.bean(UserTransaction.class);

        transaction.begin();
        write("line");
        node.fire(new Step("k", "1"), new Step("k", "2"));
        sql("SAVEPOINT line");
        outbox.statistics();
        sql("ROLLBACK TO SAVEPOINT line");

        assertThatThrownBy(transaction::commit)
                .isInstanceOf(RollbackException.class)
                .hasStackTraceContaining("savepoint");
        assertNothingHappened();
    }

    /** H2 goes on in a new transaction after a deadlock. A plain rollback looks the same. */
    @Test
    void aTransactionThatTheDatabaseRestartedDoesNotCommit() throws Exception {
        try (Databases h2 = Databases.h2()) {
            var other = h2.create();
            start(manual(Steps.class).database(other.url(), other.user(), other.password()));
            var transaction = node.bean(UserTransaction.class);

            transaction.begin();
            node.fire(new Step("k", "of what was undone"));
            sql("ROLLBACK");

            assertThatThrownBy(transaction::commit).hasStackTraceContaining("deadlock");
            assertThat(waiting()).isEmpty();
            node.close();
        }
    }

    @Test
    void anyMixOfSavepointsIdsAndCallsLosesNothing() {
        start(manual(Steps.class));
        int commits = 0;
        for (int seed = 0; seed < 60; seed++) {
            var random = new Random(seed);
            var expected = new ArrayList<String>();
            String run = seed + " ";
            Throwable failure = catchThrowable(() -> node.transaction(() -> actAtRandom(random, run, expected)));

            if (failure == null) {
                commits++;
            } else {
                assertThat(failure).hasStackTraceContaining("savepoint");
                expected.clear();
            }
            assertThat(storedKeys()).as("seed %d", seed).isEqualTo(expected);
            database.execute("DELETE FROM outbox_delivery");
        }
        assertThat(commits).isBetween(30, 59);
    }

    private void actAtRandom(Random random, String run, List<String> expected) throws SQLException {
        var sizesAtSavepoints = new ArrayDeque<Integer>();
        for (int step = 0; step < 20; step++) {
            int action = random.nextInt(20);
            if (action < 6) {
                node.fire(new Step("plain " + step, ""));
                expected.add("plain " + step);
            } else if (action < 12) {
                if (fireWithId("id " + step, run + random.nextInt(5))) {
                    expected.add("id " + step);
                }
            } else if (action < 16) {
                sql("SAVEPOINT s" + sizesAtSavepoints.size());
                sizesAtSavepoints.push(expected.size());
            } else if (action == 16) {
                outbox.waiting(Filter.all()).count();
            } else if (!sizesAtSavepoints.isEmpty()) {
                expected.subList(sizesAtSavepoints.pop(), expected.size()).removeIf(key -> key.startsWith("id"));
                sql("ROLLBACK TO SAVEPOINT s" + sizesAtSavepoints.size());
            }
        }
    }

    private boolean fireWithId(String key, String id) {
        return outbox.event(new Step(key, "")).id(id).fire();
    }

    private List<String> storedKeys() {
        return query("SELECT event_key FROM outbox_delivery ORDER BY id");
    }

    private void sql(String text) throws SQLException {
        try (var connection = node.bean(DataSource.class).getConnection();
                var statement = connection.createStatement()) {
            statement.execute(text);
        }
    }
}
