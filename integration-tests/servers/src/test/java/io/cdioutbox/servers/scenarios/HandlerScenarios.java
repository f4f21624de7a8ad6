package io.cdioutbox.servers.scenarios;

import static org.assertj.core.api.Assertions.assertThat;

import io.cdioutbox.Batch;
import io.cdioutbox.Delivery;
import io.cdioutbox.Durable;
import io.cdioutbox.Filter;
import io.cdioutbox.Ordering;
import io.cdioutbox.OrderingKey;
import io.cdioutbox.Outbox;
import io.cdioutbox.servers.app.ejb.Greeter;
import io.cdioutbox.servers.app.ejb.Greeter.Greeting;
import io.cdioutbox.servers.app.ejb.Greeter.Visitor;
import io.cdioutbox.servers.app.model.Note;
import io.cdioutbox.servers.app.model.Notebook;
import io.cdioutbox.servers.app.model.RollCall;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.context.Dependent;
import jakarta.enterprise.context.RequestScoped;
import jakarta.enterprise.event.Event;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.event.Startup;
import jakarta.inject.Inject;
import jakarta.persistence.EntityManager;
import jakarta.persistence.PersistenceContext;
import jakarta.transaction.Transactional;
import java.sql.SQLException;
import javax.naming.NamingException;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;

/** The kinds of handler, and what surrounds a call. */
public interface HandlerScenarios extends Scenarios {

    @Test
    default void callsEveryKindOfHandlerInEveryModule() {
        String topic = newTopic();
        commit(new RollCall(topic));
        awaitEveryAnswerAtFirstAttempt(topic);
    }

    @Test
    default void spendsNoAttemptOnABacklogThatIsWaitingAtStartup() {
        awaitEveryAnswerAtFirstAttempt(RollCall.AT_START);
    }

    @Test
    default void keepsTheWritesAndEventsOfOnlyTheAttemptThatSucceeds() {
        String topic = newTopic();
        commit(new Shaky(topic));
        awaitNotes(topic, "wrote 3", "fired 3");
    }

    @Test
    default void keepsThePlainJdbcWritesOfOnlyTheAttemptThatSucceeds() {
        String topic = newTopic();
        commit(new Scribble(topic, dataSourceName()));
        awaitNotes(topic, "wrote 2");
    }

    @Test
    default void givesEachDeliveryAFreshRequestContext() {
        String topic = newTopic();
        commit(new Visit(topic), new Visit(topic), new Visit(topic));
        awaitNotes(topic, "visit 1", "visit 1", "visit 1");
    }

    @Test
    default void deliversBatchesAndCallsOutWithoutATransaction() {
        String topic = newTopic();
        commit(new Parcel(topic, 1), new Parcel(topic, 2), new Parcel(topic, 3));
        awaitNotes(topic + "batch", "1", "2", "3");
        awaitNotes(topic + "call", "1 false", "2 false", "3 false");
    }

    @Test
    default void failsTheAttemptOfEveryKindOfHandlerThatNeedsASession() {
        commit(new Greeting(newTopic()));

        var dead = bean(Outbox.class).deadLetters(Filter.all().queue("greetings"));
        eventually(() -> assertThat(dead.list()).hasSize(6));
        assertThat(dead.list())
                .allSatisfy(letter -> assertThat(letter.lastFailure().trace()).contains("SessionScoped"));
    }

    private void awaitEveryAnswerAtFirstAttempt(String topic) {
        eventually(() -> assertThat(notebook().read(topic))
                .containsExactlyInAnyOrder(
                        "private 1",
                        "inherited 1",
                        "dependent 1",
                        "request 1",
                        "stateless 1",
                        "EJB jar 1",
                        "second WAR 1"));
    }

    record Shaky(String topic) {}

    record Scribble(String topic, String dataSource) {}

    record Visit(@OrderingKey String topic) {}

    record Parcel(@OrderingKey String topic, int number) {}

    @ApplicationScoped
    class SharedGreeter extends Greeter {}

    @RequestScoped
    class RequestGreeter extends Greeter {}

    @Dependent
    class DependentGreeter extends Greeter {}

    @Dependent
    class StaticGreeter {
        @Durable(queue = "greetings", ordering = Ordering.NONE, maxAttempts = 1)
        static void greet(@Observes Greeting greeting, Visitor visitor) {}
    }

    abstract class Ancestor {
        @PersistenceContext
        EntityManager entities;

        @Durable
        void inherited(@Observes RollCall call, Delivery delivery) {
            entities.persist(call.answer("inherited", delivery));
        }
    }

    @ApplicationScoped
    class Heir extends Ancestor {
        @Inject
        Delivery current;

        @Durable
        @SuppressWarnings("UnusedMethod")
        private void hidden(@Observes RollCall call) {
            entities.persist(call.answer("private", current));
        }

        @Durable
        void shaky(@Observes Shaky event, Notebook notebook) {
            notebook.write(event.topic(), "wrote " + current.attempt());
            entities.flush();
            notebook.say(event.topic(), "fired " + current.attempt());
            if (current.attempt() < 3) {
                throw new IllegalStateException("not yet");
            }
        }
    }

    @Dependent
    class Scribbler {
        @Durable
        void write(@Observes Scribble event, Delivery delivery) throws NamingException, SQLException {
            DataSource dataSource = Scenarios.lookUp(event.dataSource());
            try (var connection = dataSource.getConnection();
                    var insert = connection.prepareStatement("INSERT INTO note (topic, body) VALUES (?, ?)")) {
                insert.setString(1, event.topic());
                insert.setString(2, "wrote " + delivery.attempt());
                insert.executeUpdate();
            }
            if (delivery.attempt() == 1) {
                throw new IllegalStateException("not yet");
            }
        }
    }

    @Dependent
    class ShortLived {
        @PersistenceContext
        EntityManager entities;

        @Transactional
        void start(@Observes Startup startup, Event<RollCall> calls) {
            calls.fire(new RollCall(RollCall.AT_START));
        }

        @Durable
        void answer(@Observes RollCall call, Delivery delivery) {
            entities.persist(call.answer("dependent", delivery));
        }

        @Durable
        void together(@Observes Batch<Parcel> batch) {
            for (Parcel parcel : batch) {
                entities.persist(new Note(parcel.topic() + "batch", "" + parcel.number()));
                entities.flush(); // One flush may insert in any order.
            }
        }
    }

    @RequestScoped
    class PerRequest {
        @PersistenceContext
        EntityManager entities;

        private int visits;

        @Durable
        void answer(@Observes RollCall call, Delivery delivery) {
            entities.persist(call.answer("request", delivery));
        }

        @Durable
        void count(@Observes Visit visit) {
            entities.persist(new Note(visit.topic(), "visit " + ++visits));
        }

        @Durable(transactional = false)
        void callOut(@Observes Parcel parcel, Notebook notebook) {
            notebook.write(parcel.topic() + "call", parcel.number() + " " + entities.isJoinedToTransaction());
        }
    }
}
