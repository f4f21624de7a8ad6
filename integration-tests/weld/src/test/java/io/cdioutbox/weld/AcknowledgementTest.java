package io.cdioutbox.weld;

import static org.assertj.core.api.Assertions.assertThat;

import io.cdioutbox.Filter;
import io.cdioutbox.testing.JpaProvider;
import io.cdioutbox.testing.OutboxNode.Work;
import jakarta.inject.Inject;
import jakarta.persistence.Entity;
import jakarta.persistence.EntityListeners;
import jakarta.persistence.EntityManager;
import jakarta.persistence.Id;
import jakarta.persistence.PostPersist;
import jakarta.transaction.TransactionManager;
import jakarta.transaction.TransactionSynchronizationRegistry;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The acknowledgement is an attempt's last statement, so a commit that PostgreSQL discards never passes for one. */
class AcknowledgementTest extends OnPostgres {

    @Test
    void followsAnOrdinarySynchronization() {
        start(manual(Steps.class));

        assertLaneWaitsForRetry(() -> node.bean(TransactionManager.class)
                .getTransaction()
                .registerSynchronization(new BeforeCompletion(this::swallowSqlError)));
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 3})
    void followsAnInterposedSynchronizationThatIsRegisteredLate(int depth) {
        start(manual(Steps.class));

        assertLaneWaitsForRetry(() -> BeforeCompletion.nested(depth, registry(), this::swallowSqlError));
    }

    @Entity(name = "Receipt")
    @EntityListeners(Careless.class)
    public static class Receipt {
        @Id
        long id = 1;
    }

    public static class Careless {
        @Inject
        Journal journal;

        @PostPersist
        void written(Receipt receipt) {
            journal.swallowSqlError();
        }
    }

    @ParameterizedTest
    @EnumSource
    void followsTheJpaFlush(JpaProvider provider) {
        start(manual(Steps.class).entities(provider, Receipt.class));

        assertLaneWaitsForRetry(() -> node.bean(EntityManager.class).persist(new Receipt()));
    }

    @Test
    void thatFindsItsRowChangedRollsBackWithNoAttemptSpent() {
        start(manual(Steps.class, Notes.class));
        script.on("a", 1, () -> {
            node.fire(new Note("effect"));
            BeforeCompletion.nested(
                    0, registry(), () -> database.execute("UPDATE outbox_delivery SET revision = revision + 1"));
        });
        node.fire(new Step("k", "a"));

        await().until(() -> {
            assertThat(outbox.dispatch()).allMatch(result -> result.failures().isEmpty());
            return waiting().isEmpty();
        });

        assertThat(script.calls()).containsExactly("a", "a");
        assertThat(written()).containsExactly("a");
    }

    private void assertLaneWaitsForRetry(Work firstAttempt) {
        script.on("a", 1, firstAttempt);
        node.fire(new Step("k", "a"), new Step("k", "b"), new Step("k", "c"));

        outbox.dispatch();
        assertThat(script.calls()).containsExactly("a");
        assertThat(waiting()).hasSize(3).anyMatch(event -> event.attempts() == 1);

        outbox.waiting(Filter.all()).retryNow();
        outbox.dispatch();
        assertThat(written()).containsExactly("a", "b", "c");
    }

    private void swallowSqlError() {
        node.bean(Journal.class).swallowSqlError();
    }

    private TransactionSynchronizationRegistry registry() {
        return node.bean(TransactionSynchronizationRegistry.class);
    }
}
