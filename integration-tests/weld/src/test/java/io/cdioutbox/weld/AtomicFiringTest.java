package io.cdioutbox.weld;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.cdioutbox.Durable;
import io.cdioutbox.testing.Application;
import jakarta.annotation.Priority;
import jakarta.enterprise.context.Dependent;
import jakarta.enterprise.event.Observes;
import jakarta.transaction.RollbackException;
import jakarta.transaction.Status;
import jakarta.transaction.TransactionManager;
import jakarta.transaction.TransactionSynchronizationRegistry;
import jakarta.transaction.UserTransaction;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import javax.sql.DataSource;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** An event is stored if and only if the transaction that fired it commits, and as it was fired. */
class AtomicFiringTest extends WithFiring {

    @Test
    void aCommitWakesTheWorkerWithoutAPoll() {
        start(working(Notes.class).setting("outbox.poll-interval", "1h"));
        node.fire(new Note("first"));
        awaitWritten("first");

        node.fire(new Note("second"));

        awaitWritten("second");
    }

    @Test
    void anEventIsDeliveredOnlyAfterItsCommit() throws Exception {
        start(working(Notes.class));
        var transaction = node.bean(UserTransaction.class);

        transaction.begin();
        node.fire(new Note("open"));
        atOnce(1, n -> {
            node.fire(new Note("committed"));
            return n;
        });
        awaitWritten("committed");
        assertThat(script.calls()).containsExactly("committed");
        transaction.commit();

        awaitWritten("open");
    }

    @Test
    void aRollbackDeliversNothing() {
        start(manual(Notes.class));

        assertThatThrownBy(() -> node.transaction(() -> {
                    node.fire(new Note("a"), new Note("b"));
                    throw new Script.Refused("rollback");
                }))
                .isInstanceOf(Script.Refused.class);

        assertNothingHappened();
    }

    @Test
    void aTransactionMarkedForRollbackDeliversNothing() {
        start(manual(Notes.class));

        node.transaction(() -> {
            node.fire(new Note("before"));
            node.bean(TransactionSynchronizationRegistry.class).setRollbackOnly();
            node.fire(new Note("after"));
        });

        assertNothingHappened();
    }

    @Test
    void aTransactionThatTimesOutDeliversNothing() throws Exception {
        start(manual(Notes.class));
        var transactions = node.bean(TransactionManager.class);
        transactions.setTransactionTimeout(1);
        transactions.begin();
        transactions.setTransactionTimeout(0);
        var transaction = transactions.getTransaction();

        whetherOrNotItThrows(() -> events().fire(new Note("in time")));
        await().until(() -> transaction.getStatus() == Status.STATUS_ROLLEDBACK);
        var late = catchThrowable(() -> events().fire(new Note("too late")));

        assertThatThrownBy(transactions::commit).isInstanceOf(RollbackException.class);
        assertThat(late).isNotNull();
        assertNothingHappened();
    }

    @Test
    void anSqlErrorThatTheCallerSwallowsFailsTheCommit() {
        start(manual(Notes.class));

        assertThatThrownBy(() -> node.transaction(() -> {
                    write("order");
                    node.fire(new Note("lost with the order"));
                    node.bean(Journal.class).swallowSqlError();
                }))
                .hasStackTraceContaining("25P02");

        assertThat(script.seen(SQLException.class)).hasSize(1);
        assertNothingHappened();
    }

    @Test
    void anEventThatCannotBeStoredRollsBackTheCallerWhoCatches() throws Exception {
        start(manual(Notes.class).setting("outbox.max-payload-size", "1KiB"));
        var transaction = node.bean(UserTransaction.class);

        transaction.begin();
        write("order");
        var refusal = catchThrowable(() -> events().fire(new Note("x".repeat(2000))));

        assertThatThrownBy(transaction::commit).isInstanceOf(RollbackException.class);
        assertThat(refusal).hasMessageContaining("outbox.max-payload-size");
        assertNothingHappened();
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 3})
    void anInsertThatFailsRollsBackTheCaller(int position) throws Exception {
        start(manual(Notes.class));
        database.execute("ALTER TABLE outbox_delivery ADD CHECK (payload NOT LIKE '%note " + position + "%')");
        var transaction = node.bean(UserTransaction.class);

        transaction.begin();
        write("order");
        for (var text : List.of("note 1", "note 2", "note 3")) {
            whetherOrNotItThrows(() -> events().fire(new Note(text)));
        }

        assertThatThrownBy(transaction::commit).isInstanceOf(RollbackException.class);
        assertNothingHappened();
    }

    @Test
    void businessDataOnAnotherNonXaDataSourceGivesAnErrorAndNoHalfCommit() throws Exception {
        var other = start(Application.of()).bean(DataSource.class);
        execute(other, "CREATE TABLE orders (id int)");
        start(manual(Notes.class));

        assertThatThrownBy(() -> node.transaction(() -> {
                    execute(other, "INSERT INTO orders VALUES (1)");
                    node.fire(new Note("a"));
                }))
                .hasMessageContaining("outbox.datasource");

        assertThat(execute(other, "DELETE FROM orders")).isZero();
        assertNothingHappened();
    }

    private static int execute(DataSource dataSource, String sql) throws SQLException {
        try (var connection = dataSource.getConnection();
                var statement = connection.createStatement()) {
            return statement.executeUpdate(sql);
        }
    }

    @Test
    void aSuspendedTransactionKeepsItsOwnEvents() throws Exception {
        start(manual(Notes.class));
        var transactions = node.bean(TransactionManager.class);

        transactions.begin();
        node.fire(new Note("outer 1"), new Note("outer 2"));
        var outer = transactions.suspend();
        node.fire(new Note("inner 1"), new Note("inner 2"));
        transactions.resume(outer);
        transactions.rollback();
        outbox.dispatch();

        assertThat(written()).containsExactlyInAnyOrder("inner 1", "inner 2");
    }

    public record Basket(List<String> items) {}

    @Dependent
    static class Baskets {
        @Durable
        void store(@Observes Basket basket, Journal journal) {
            journal.handle(basket.items().toString());
        }

        void meddle(@Observes @Priority(0) Basket basket) {
            basket.items().add("by an observer");
            throw new Script.Refused("plain observer");
        }
    }

    @Test
    void theHandlerGetsTheEventAsItWasFired() {
        start(manual(Baskets.class));

        node.transaction(() -> {
            for (var item : List.of("apple", "pear")) {
                var basket = new Basket(new ArrayList<>(List.of(item)));
                assertThatThrownBy(() -> events().fire(basket)).isInstanceOf(Script.Refused.class);
                basket.items().add("afterwards");
            }
        });
        outbox.dispatch();

        assertThat(written()).containsExactlyInAnyOrder("[apple]", "[pear]");
    }

    private static void whetherOrNotItThrows(ThrowingCallable work) {
        var unused = catchThrowable(work);
    }
}
