package io.cdioutbox.servers.scenarios;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.cdioutbox.Delivery;
import io.cdioutbox.Durable;
import io.cdioutbox.Filter;
import io.cdioutbox.OrderingKey;
import io.cdioutbox.Outbox;
import io.cdioutbox.servers.app.model.Note;
import io.cdioutbox.servers.app.model.Notebook;
import io.cdioutbox.servers.app.model.Said;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Observes;
import jakarta.transaction.Status;
import jakarta.transaction.Synchronization;
import jakarta.transaction.TransactionSynchronizationRegistry;
import jakarta.transaction.UserTransaction;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadFactory;
import java.util.function.Consumer;
import javax.sql.DataSource;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;

/** An event is stored if, and only if, its transaction commits. */
public interface TransactionScenarios extends Scenarios {

    @Test
    default void deliversInOrderWhatATransactionalMethodCommits() {
        String topic = newTopic();
        notebook().inTransaction(entities -> {
            entities.persist(new Note(topic, "own write"));
            notebook().say(topic, "1", "2", "3");
        });
        assertSaidExactly(topic, "own write", "1", "2", "3");
    }

    @Test
    default void deliversNothingWhenATransactionalMethodThrows() {
        String topic = newTopic();
        assertThatThrownBy(() -> notebook().inTransaction(entities -> {
                    notebook().say(topic, "1", "2");
                    throw new IllegalStateException("changed my mind");
                }))
                .hasMessage("changed my mind");
        assertSaidExactly(topic);
    }

    @Test
    default void deliversNothingFromATransactionThatIsMarkedForRollback() throws Exception {
        String topic = newTopic();
        var registry = registry();
        notebook().inTransaction(entities -> {
            notebook().say(topic, "1", "2");
            registry.setRollbackOnly();
            notebook().say(topic, "3");
        });
        assertSaidExactly(topic);
    }

    @Test
    default void followsAUserTransaction() throws Exception {
        String topic = newTopic();
        UserTransaction transaction = userTransaction();
        transaction.begin();
        notebook().say(topic, "rolled back", "too");
        transaction.rollback();
        transaction.begin();
        notebook().say(topic, "1", "2");
        transaction.commit();
        assertSaidExactly(topic, "1", "2");
    }

    @Test
    default void deliversNothingFromATransactionThatTimesOut() throws Exception {
        String topic = newTopic();
        UserTransaction transaction = userTransaction();
        transaction.setTransactionTimeout(2);
        transaction.begin();
        transaction.setTransactionTimeout(0);
        notebook().say(topic, "1", "2");
        eventually(() -> assertThat(transaction.getStatus()).isNotEqualTo(Status.STATUS_ACTIVE));
        assertThatThrownBy(transaction::commit).isInstanceOf(Exception.class);
        assertSaidExactly(topic);
    }

    @Test
    default void refusesToFireWithoutATransaction() {
        assertThatThrownBy(() -> notebook().say(newTopic(), "1")).hasMessageContaining("@Transactional");
    }

    @Test
    default void failsTheCommitWhenTheCallerCatchesAnSqlError() throws Exception {
        String topic = newTopic();
        DataSource dataSource = Scenarios.lookUp(dataSourceName());
        assertThatThrownBy(() -> notebook().inTransaction(entities -> {
                    notebook().say(topic, "1");
                    swallowSqlError(dataSource);
                }))
                .hasStackTraceContaining("25P02");
        assertSaidExactly(topic);
    }

    @Test
    default void losesNoEventToASavepoint() throws Exception {
        String topic = newTopic();
        DataSource dataSource = Scenarios.lookUp(dataSourceName());
        // The padding takes the transaction past what it may keep in memory.
        String padding = "x".repeat(8_000);
        var outbox = bean(Outbox.class);
        notebook().inTransaction(entities -> {
            for (int line = 1; line <= 600; line++) {
                execute(dataSource, "SAVEPOINT line");
                outbox.event(new Said(topic, padding)).notBefore(Instant.MAX).fire();
                execute(dataSource, (line == 1 || line == 501 ? "ROLLBACK TO" : "RELEASE") + " SAVEPOINT line");
            }
        });
        Filter ofTopic = Filter.all().key(topic);
        assertThat(outbox.waiting(ofTopic).setAside()).isEqualTo(600);
        outbox.deadLetters(ofTopic).discard();
    }

    @Test
    default void showsTheOutboxWhatItsTransactionHasFired() {
        String topic = newTopic();
        notebook().inTransaction(entities -> {
            notebook().say(topic, "1", "2", "3");
            assertThat(bean(Outbox.class).waiting(Filter.all().key(topic)).count())
                    .isEqualTo(3);
        });
        assertSaidExactly(topic, "1", "2", "3");
    }

    /** The transaction fires before it touches the entity manager, and is overtaken during its commit's own flush. */
    @Test
    default void takesItsPlaceInTheLaneAfterTheJpaFlush() throws Exception {
        ThreadFactory threads = Scenarios.lookUp("java:comp/DefaultManagedThreadFactory");
        String topic = newTopic();
        Notebook notebook = notebook();
        Runnable overtaking = () -> notebook.inTransaction(entities -> notebook.say(topic, "quick"));
        // Or the quick event would be delivered before the slow ones commit, whatever their places.
        var outbox = bean(Outbox.class);
        outbox.pause(Notebook.class.getName());
        try {
            notebook.inTransaction(entities -> {
                notebook.say(topic, "slow 1", "slow 2");
                Note note = notebook.write("draft", "");
                entities.flush();
                note.editThen(() -> CompletableFuture.runAsync(
                                overtaking, task -> threads.newThread(task).start())
                        .join());
            });
        } finally {
            outbox.resume(Notebook.class.getName());
        }
        assertSaidExactly(topic, "quick", "slow 1", "slow 2");
    }

    @Test
    default void holdsALaneWhenAJpaCallbackSpoilsItsHandlersCommit() throws Exception {
        Notebook notebook = notebook();
        assertLaneWaitsForRetry(spoil -> notebook.inTransaction(entities -> {
            Note note = notebook.write("draft", "");
            entities.flush();
            note.editThen(spoil);
        }));
    }

    @Test
    default void holdsALaneWhenALateSynchronizationSpoilsItsHandlersCommit() throws Exception {
        var registry = registry();
        assertLaneWaitsForRetry(spoil -> registry.registerInterposedSynchronization(
                beforeCompletion(() -> registry.registerInterposedSynchronization(beforeCompletion(spoil)))));
    }

    @Test
    default void failsAHandlerThatEndsItsOwnTransaction() throws Exception {
        UserTransaction transaction = userTransaction();
        for (ThrowingCallable ending : List.<ThrowingCallable>of(transaction::commit, transaction::rollback)) {
            String topic = newTopic();
            bean(Errands.class).onFirstAttempt(topic, () -> {
                Throwable unused = catchThrowable(ending);
                assertThatCode(transaction::begin).doesNotThrowAnyException();
            });
            commit(new Errand(topic, "a"), new Errand(topic, "b"));
            awaitNotes(topic, "a on attempt 2", "b on attempt 1");
        }
    }

    @Test
    default void deliversWhatPrePersistFiresInTheCommitsOwnFlush() {
        assertLateEventsArrive(action -> notebook().write("parent", "").followThen(action));
    }

    @Test
    default void deliversWhatPostUpdateFiresInTheCommitsOwnFlush() {
        assertLateEventsArrive(action -> notebook().inTransaction(entities -> {
            Note note = notebook().write("draft", "");
            entities.flush();
            note.editThen(action);
        }));
    }

    @Test
    default void deliversWhatBeforeCompletionFires() throws Exception {
        var registry = registry();
        assertLateEventsArrive(action -> registry.registerInterposedSynchronization(beforeCompletion(action)));
    }

    @Test
    default void deliversNothingWhenTheCommitFailsAfterTheLastEventIsWritten() throws Exception {
        String topic = newTopic();
        var registry = registry();
        Throwable unused = catchThrowable(() -> notebook().inTransaction(entities -> {
            notebook().say(topic, "1", "2");
            registry.registerInterposedSynchronization(beforeCompletion(() -> {
                notebook().say(topic, "3");
                registry.setRollbackOnly();
            }));
        }));
        assertSaidExactly(topic);
    }

    /** Tries late events as the transaction's first, and after others that come before or after the callback is set. */
    private void assertLateEventsArrive(Consumer<Runnable> atCommit) {
        String first = newTopic();
        notebook().inTransaction(entities -> atCommit.accept(() -> notebook().say(first, "a", "b", "c")));
        assertSaidExactly(first, "a", "b", "c");

        String before = newTopic();
        notebook().inTransaction(entities -> {
            notebook().say(before, "1", "2");
            atCommit.accept(() -> notebook().say(before, "a", "b", "c"));
        });
        assertSaidExactly(before, "1", "2", "a", "b", "c");

        String after = newTopic();
        notebook().inTransaction(entities -> {
            atCommit.accept(() -> notebook().say(after, "a", "b", "c"));
            notebook().say(after, "1", "2");
        });
        assertSaidExactly(after, "1", "2", "a", "b", "c");
    }

    private void assertLaneWaitsForRetry(Consumer<Runnable> atCommit) throws Exception {
        DataSource dataSource = Scenarios.lookUp(dataSourceName());
        String topic = newTopic();
        bean(Errands.class).onFirstAttempt(topic, () -> atCommit.accept(() -> swallowSqlError(dataSource)));
        commit(new Errand(topic, "a"), new Errand(topic, "b"), new Errand(topic, "c"));
        awaitNotes(topic, "a on attempt 2", "b on attempt 1", "c on attempt 1");
    }

    record Errand(@OrderingKey String topic, String text) {}

    @ApplicationScoped
    class Errands {
        private final Map<String, Runnable> firstAttempts = new ConcurrentHashMap<>();

        public void onFirstAttempt(String topic, Runnable action) {
            firstAttempts.put(topic, action);
        }

        @Durable
        void run(@Observes Errand errand, Delivery delivery, Notebook notebook) {
            notebook.write(errand.topic(), errand.text() + " on attempt " + delivery.attempt());
            Optional.ofNullable(firstAttempts.remove(errand.topic())).ifPresent(Runnable::run);
        }
    }

    /** The caller goes on, in a transaction that PostgreSQL has given up. */
    private static void swallowSqlError(DataSource dataSource) {
        assertThatThrownBy(() -> execute(dataSource, "SELECT 1 / 0")).hasMessageContaining("division by zero");
    }

    private static void execute(DataSource dataSource, String sql) {
        try (Connection connection = dataSource.getConnection();
                var statement = connection.createStatement()) {
            statement.execute(sql);
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    private static Synchronization beforeCompletion(Runnable action) {
        return new Synchronization() {
            @Override
            public void beforeCompletion() {
                action.run();
            }

            @Override
            public void afterCompletion(int status) {}
        };
    }

    private static UserTransaction userTransaction() throws Exception {
        return Scenarios.lookUp("java:comp/UserTransaction");
    }

    private static TransactionSynchronizationRegistry registry() throws Exception {
        return Scenarios.lookUp("java:comp/TransactionSynchronizationRegistry");
    }
}
