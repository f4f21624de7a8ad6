package io.cdioutbox.weld;

import static org.assertj.core.api.Assertions.assertThat;

import io.cdioutbox.testing.JpaProvider;
import io.cdioutbox.testing.OutboxNode.Work;
import jakarta.persistence.Entity;
import jakarta.persistence.EntityManager;
import jakarta.persistence.Id;
import jakarta.transaction.TransactionSynchronizationRegistry;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Transactions that write one row are heard in the order of their commits. */
class CommitOrderTest extends OnPostgres {

    @Entity(name = "Account")
    public static class Account {
        @Id
        long id;

        String state = "";
    }

    @ParameterizedTest
    @EnumSource
    void eventsFollowTheUpdatesOfAnEntityWithNoVersion(JpaProvider provider) throws Exception {
        start(manual(Steps.class).entities(provider, Account.class));
        var em = node.bean(EntityManager.class);
        node.transaction(() -> IntStream.rangeClosed(1, 3).forEach(id -> {
            var account = new Account();
            account.id = id;
            em.persist(account);
        }));
        database.execute(
                "CREATE TABLE updates (position serial, account bigint, state text)",
                "CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql AS"
                        + " 'BEGIN INSERT INTO updates (account, state) VALUES (NEW.id, NEW.state); RETURN NEW; END'",
                "CREATE TRIGGER noting AFTER UPDATE ON account FOR EACH ROW EXECUTE FUNCTION note()");

        atOnce(16, thread -> {
            for (long n = 0; n < 12; n++) {
                long id = 1 + n % 3;
                String state = thread + "." + n;
                node.transaction(() -> {
                    em.find(Account.class, id).state = state;
                    node.fire(new Step(String.valueOf(id), state));
                });
            }
            return thread;
        });
        outbox.dispatch();

        assertThat(query("SELECT entry FROM journal JOIN updates ON entry = state ORDER BY account, journal.position"))
                .hasSize(192)
                .isEqualTo(query("SELECT state FROM updates ORDER BY account, position"));
    }

    @Test
    void anUpdateThroughJdbcMayFollowTheFiring() {
        assertOvertaken(Runnable::run);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1})
    void anUpdateMayBeLeftToASynchronization(int depth) {
        assertOvertaken(overtaking ->
                BeforeCompletion.nested(depth, node.bean(TransactionSynchronizationRegistry.class), overtaking));
    }

    @Test
    void aTransactionTooLargeForMemoryKeepsItsPlaceAndItsOrder() {
        start(manual(Steps.class));
        String padding = "x".repeat(100_000);

        node.transaction(() -> {
            IntStream.range(0, 100).forEach(n -> node.fire(new Step(String.valueOf(n), padding)));
            elsewhere(() -> node.fire(new Step("-1", "")));
        });

        assertThat(query("SELECT event_key FROM outbox_delivery ORDER BY id"))
                .isEqualTo(IntStream.range(-1, 100).mapToObj(String::valueOf).toList());
    }

    /** One transaction fires first, and gets to write only after another has fired and committed. */
    private void assertOvertaken(Consumer<Runnable> moment) {
        start(manual(Steps.class));

        node.transaction(() -> {
            node.fire(new Step("k", "slow 1"), new Step("k", "slow 2"));
            moment.accept(() -> elsewhere(() -> node.fire(new Step("k", "quick"))));
        });
        outbox.dispatch();

        assertThat(written()).containsExactly("quick", "slow 1", "slow 2");
    }

    private void elsewhere(Work work) {
        CompletableFuture.runAsync(() -> node.transaction(work), task -> new Thread(task).start())
                .join();
    }
}
