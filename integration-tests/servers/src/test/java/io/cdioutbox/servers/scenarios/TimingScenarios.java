package io.cdioutbox.servers.scenarios;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cdioutbox.Delivery;
import io.cdioutbox.Durable;
import io.cdioutbox.Filter;
import io.cdioutbox.OrderingKey;
import io.cdioutbox.Outbox;
import io.cdioutbox.RetryLater;
import io.cdioutbox.WaitingEvent;
import io.cdioutbox.servers.app.model.Note;
import io.cdioutbox.servers.app.model.Notebook;
import io.cdioutbox.servers.app.model.Said;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Inject;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Events that wait, and events that are removed while they wait, in the server's own transactions. */
public interface TimingScenarios extends Scenarios {
    /** By topic, what lets a call that is running go on. */
    Map<String, CountDownLatch> RUNNING = new ConcurrentHashMap<>();

    Set<String> HELD_ONCE = ConcurrentHashMap.newKeySet();

    @Test
    default void aDelayEndsByItself() {
        String topic = newTopic();
        long begun = System.nanoTime();
        notebook().inTransaction(entities -> outbox().event(new Said(topic, "late"))
                .delay(Duration.ofMillis(400))
                .fire());

        awaitNotes(topic, "late");
        // The outbox's clock is a reading of the database's, which may be a little behind.
        assertThat(Duration.ofNanos(System.nanoTime() - begun)).isGreaterThan(Duration.ofMillis(300));
    }

    @Test
    default void aReplacementLeavesOnlyTheLatestEvent() {
        String topic = newTopic();
        notebook().inTransaction(entities -> outbox().event(new Said(topic, "first"))
                .delay(Duration.ofHours(1))
                .replacing(topic)
                .fire());

        notebook().inTransaction(entities -> {
            entities.persist(new Note(topic, "written"));
            outbox().event(new Said(topic, "second")).replacing(topic).fire();
            outbox().event(new Said(topic, "third")).replacing(topic).fire();
        });

        assertSaidExactly(topic, "written", "third");
        assertThat(outbox().waiting(Filter.all().key(topic)).list()).isEmpty();
    }

    @Test
    default void aCancelRollsBackTheHandlerThatIsRunning() {
        String topic = newTopic();
        notebook().inTransaction(entities -> outbox().event(new Stalling(topic, "cancelled"))
                .replacing(topic)
                .fire());
        eventually(() -> assertThat(RUNNING).containsKey(topic));

        try {
            notebook().inTransaction(entities -> {
                entities.persist(new Note(topic, "paid"));
                assertThat(outbox().cancel(Stalling.class, topic)).isTrue();
            });
        } finally {
            RUNNING.get(topic).countDown();
        }

        commit(new Stalling(topic, "next"));
        awaitNotes(topic, "paid", "next");
        assertThat(outbox().cancel(Stalling.class, topic)).isFalse();
    }

    @Test
    default void aHeldEventHoldsOnlyItsLaneAndUsesNoAttempt() {
        String held = newTopic();
        String other = newTopic();
        Filter delayed = Filter.all().key(held).state(WaitingEvent.State.DELAYED);
        commit(new Unready(held, "hold"), new Unready(held, "behind"));
        eventually(() -> assertThat(outbox().waiting(delayed).list()).hasSize(1));

        commit(new Unready(other, "free"));
        awaitNotes(other, "free 1");
        assertThat(notebook().read(held)).isEmpty();

        outbox().waiting(delayed).retryNow();
        awaitNotes(held, "hold 1", "behind 1");
    }

    @Test
    default void aRateSpacesTheCalls() {
        String topic = newTopic();
        long begun = System.nanoTime();
        commit(IntStream.rangeClosed(1, 5).mapToObj(n -> new Paced(topic, n)).toArray());

        awaitNotes(topic, "1", "2", "3", "4", "5");
        assertThat(Duration.ofNanos(System.nanoTime() - begun)).isGreaterThan(Duration.ofMillis(4 * 125));
    }

    @Test
    default void anErasureCommitsOrRollsBackWithTheCallersEntities() {
        String topic = newTopic();
        Filter ofTopic = Filter.all().payloadContaining(topic);
        notebook().inTransaction(entities -> outbox().event(new Said(topic, "stored"))
                .delay(Duration.ofHours(1))
                .replacing(topic)
                .fire());

        assertThatThrownBy(() -> notebook().inTransaction(entities -> {
                    entities.persist(new Note(topic, "undone"));
                    throw new IllegalStateException(
                            "erased " + outbox().erase(ofTopic).waiting());
                }))
                .hasMessageContaining("erased 1");
        assertThat(outbox().waiting(ofTopic).list()).hasSize(1);

        notebook().inTransaction(entities -> {
            entities.persist(new Note(topic, "erased"));
            fire(new Said(topic, "just fired"));
            assertThat(outbox().erase(ofTopic).waiting()).isEqualTo(2);
        });

        assertThat(outbox().waiting(ofTopic).list()).isEmpty();
        assertThat(outbox().cancel(Said.class, topic)).isFalse();
        assertSaidExactly(topic, "erased");
    }

    private Outbox outbox() {
        return bean(Outbox.class);
    }

    record Stalling(@OrderingKey String topic, String text) {}

    record Unready(@OrderingKey String topic, String text) {}

    record Paced(@OrderingKey String topic, int number) {}

    @ApplicationScoped
    class Partner {
        @Inject
        Notebook notebook;

        @Durable(rate = "8/s")
        void on(@Observes Paced event) {
            notebook.write(event.topic(), "" + event.number());
        }
    }

    @ApplicationScoped
    class Waiter {
        @Inject
        Notebook notebook;

        @Durable
        void on(@Observes Stalling event) throws InterruptedException {
            notebook.write(event.topic(), event.text());
            CountDownLatch released = RUNNING.computeIfAbsent(event.topic(), topic -> new CountDownLatch(1));
            assertThat(released.await(2, TimeUnit.MINUTES)).isTrue();
        }

        @Durable
        void on(@Observes Unready event, Delivery delivery) {
            notebook.write(event.topic(), event.text() + " " + delivery.attempt());
            if (event.text().equals("hold") && HELD_ONCE.add(event.topic())) {
                throw RetryLater.thisEvent(Duration.ofHours(1));
            }
        }
    }
}
