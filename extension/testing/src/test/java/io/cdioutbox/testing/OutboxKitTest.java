package io.cdioutbox.testing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cdioutbox.Batch;
import io.cdioutbox.Durable;
import io.cdioutbox.OrderingKey;
import io.cdioutbox.Outbox;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.context.RequestScoped;
import jakarta.enterprise.event.Event;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Inject;
import jakarta.persistence.Entity;
import jakarta.persistence.EntityManager;
import jakarta.persistence.Id;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.extension.RegisterExtension;

/** One instance runs all these tests, and yet each has a container of its own. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class OutboxKitTest {

    @RegisterExtension
    static final OutboxKit kit = OutboxKit.of(Application.of(Warehouse.class, Visit.class)
            .entities(JpaProvider.HIBERNATE, Reservation.class)
            .setting("outbox.retry.max-attempts", "1"));

    @Inject
    Warehouse warehouse;

    @Inject
    Visit visit;

    @Inject
    EntityManager em;

    @Inject
    Outbox outbox;

    public record Ordered(@OrderingKey String key, long id) {}

    public record Reserved(long id) {}

    public record Counted(long id) {}

    @Entity(name = "Reservation")
    public static class Reservation {
        @Id
        long id;
    }

    @RequestScoped
    static class Visit {
        String user() {
            return "ann";
        }
    }

    @ApplicationScoped
    static class Warehouse {
        private final List<String> calls = new CopyOnWriteArrayList<>();

        List<String> calls() {
            return calls;
        }

        @Durable
        void reserve(@Observes Ordered order, EntityManager em, Event<Reserved> reserved) {
            calls.add("reserve " + order.id());
            var reservation = new Reservation();
            reservation.id = order.id();
            em.persist(reservation);
            reserved.fire(new Reserved(order.id()));
        }

        @Durable(queue = "mail", transactional = false)
        void mail(@Observes Reserved reserved) {
            calls.add("mail " + reserved.id());
        }

        @Durable
        void count(@Observes Batch<Counted> batch) {
            batch.forEach(counted -> calls.add("count " + counted.id()));
        }
    }

    @Test
    void nothingIsDeliveredUntilAskedForAndThenAllThatFollows() {
        kit.fire(new Ordered("k", 1));
        assertThat(warehouse.calls()).isEmpty();
        kit.assertNotFired(Reserved.class);

        assertThat(kit.deliver()).isEqualTo(2);

        assertThat(kit.assertFired(Reserved.class).id()).isEqualTo(1);
        assertThat(visit.user()).isEqualTo("ann");
    }

    @Test
    void deliveringTwiceRepeatsEachCallAndNoTransactionalWrite() {
        kit.fire(new Ordered("k", 1), new Ordered("k", 2), new Counted(1), new Counted(2));

        assertThat(kit.deliverTwice()).isEqualTo(6);

        var once = List.of("reserve 1", "reserve 2", "mail 1", "mail 2", "count 1", "count 2");
        assertThat(once)
                .allSatisfy(call ->
                        assertThat(warehouse.calls()).filteredOn(call::equals).hasSize(2));
        assertThat(em.createQuery("SELECT r FROM Reservation r").getResultList())
                .hasSize(2);
        assertThat(kit.fired(Reserved.class)).hasSize(2);
        kit.assertAllDelivered();
    }

    @Test
    void aDelayedEventWaitsForTheClock() {
        kit.transaction(() -> outbox.event(new Counted(1))
                .notBefore(kit.now().plus(Duration.ofHours(2)))
                .fire());

        kit.advance(Duration.ofHours(1));
        assertThat(kit.deliverTwice()).isZero();
        assertThatThrownBy(kit::assertAllDelivered).hasMessageContaining("DELAYED, due in PT1H");

        kit.advanceToNextDue();
        assertThat(kit.deliver()).isEqualTo(1);
    }

    @Test
    void eachAssertionFailsWhenItShould() {
        kit.fire(new Counted(1), new Counted(2));

        List<Runnable> wrong = List.of(
                () -> kit.assertFired(new Counted(3)),
                () -> kit.assertFired(Counted.class),
                () -> kit.assertFired(Reserved.class),
                () -> kit.assertNotFired(Counted.class),
                kit::assertDeadLetter,
                kit::assertAllDelivered,
                kit::advanceToNextDue);

        assertThat(wrong).allSatisfy(assertion -> assertThatThrownBy(assertion::run)
                .isInstanceOf(AssertionError.class)
                .hasMessageContaining("Counted[id=2]"));
    }
}
