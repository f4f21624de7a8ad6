package io.cdioutbox.weld.aggregate;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.cdioutbox.Delivery;
import io.cdioutbox.Durable;
import io.cdioutbox.Filter;
import io.cdioutbox.testing.Application;
import io.cdioutbox.testing.OutboxNode;
import jakarta.enterprise.event.Event;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.event.TransactionPhase;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import jakarta.persistence.EntityManager;
import jakarta.persistence.FlushModeType;
import jakarta.persistence.LockModeType;
import jakarta.persistence.SynchronizationType;
import jakarta.transaction.TransactionSynchronizationRegistry;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What a shared transaction does with entities, on every JPA provider. */
abstract class SharingContract {
    static final int EVENTS = 200;

    OutboxNode node;
    EntityManager em;
    private Sharing sharing;

    public record Job(int number) {}

    @Singleton
    static class Sharing {
        final Set<Object> transactions = new HashSet<>();
        final List<String> fired = new ArrayList<>();
        final List<String> delivered = new ArrayList<>();
        IntConsumer body;

        @Inject
        TransactionSynchronizationRegistry registry;

        @Durable(queue = "jobs", eventsPerTransaction = 32)
        void on(@Observes Job job) {
            transactions.add(registry.getTransactionKey());
            body.accept(job.number());
        }

        @Inject
        Event<Runnable> beforeCompletion;

        void run(@Observes(during = TransactionPhase.BEFORE_COMPLETION) Runnable change) {
            change.run();
        }

        void plain(@Observes Happened event, Delivery delivery) {
            if (body != null) {
                fired.add(event.what() + " in " + delivery.payload());
            }
        }

        @Durable(queue = "happened")
        void durable(@Observes Happened event) {
            delivered.add(event.what());
        }
    }

    abstract Application on(Application application);

    /** An event that changes a cached entity ends its group. */
    boolean cachesEntities() {
        return false;
    }

    private void assertSharedUnlessCached() {
        assertThat(sharing.transactions).hasSizeLessThan(cachesEntities() ? EVENTS + 1 : EVENTS);
    }

    @BeforeEach
    void start() {
        node = OutboxNode.start(on(Application.of(Sharing.class).setting("outbox.worker.enabled", "false")));
        em = node.bean(EntityManager.class);
        sharing = node.bean(Sharing.class);
    }

    @AfterEach
    void stop() {
        node.close();
    }

    <T> T saved(T entity) {
        node.transaction(() -> em.persist(entity));
        node.outbox().dispatch();
        sharing.delivered.clear();
        return entity;
    }

    void handle(IntConsumer body) {
        sharing.body = body;
        node.fire(IntStream.range(0, EVENTS).mapToObj(Job::new).toArray());
        node.outbox().dispatch("jobs");
        node.outbox().dispatch();
        assertThat(node.outbox().waiting(Filter.all()).list()).isEmpty();
    }

    @Test
    void noEventSeesAnEntityThatSqlHasChangedSince() {
        Parcel parcel = saved(new Parcel("made"));
        var seen = new ArrayList<String>();

        handle(n -> {
            seen.add(em.find(Parcel.class, parcel.id).label);
            em.createQuery("UPDATE Parcel p SET p.label = :label")
                    .setParameter("label", "" + n)
                    .executeUpdate();
        });

        assertThat(seen.subList(1, EVENTS))
                .isEqualTo(IntStream.range(0, EVENTS - 1).mapToObj(n -> "" + n).toList());
        assertSharedUnlessCached();
    }

    @Test
    void eachEventSeesTheChangesOfTheOneBeforeInAnEntityOfItsOwn() {
        Shelf shelf = saved(new Shelf());
        var seen = new ArrayList<Shelf>();

        handle(n -> {
            Shelf found = em.find(Shelf.class, shelf.id);
            found.note = found.note == null ? "1" : "" + (Integer.parseInt(found.note) + 1);
            seen.add(found);
        });

        assertThat(node.inTransaction(() -> em.find(Shelf.class, shelf.id).note))
                .isEqualTo("" + EVENTS);
        assertThat(seen).hasSize(EVENTS).doesNotHaveDuplicates();
        assertSharedUnlessCached();
    }

    @Test
    void anAggregateFiresInTheContextOfTheEventThatChangedIt() {
        Parcel parcel = saved(new Parcel("made"));

        handle(n -> {
            switch (n % 3) {
                case 0 -> em.persist(new Parcel("" + n));
                case 1 -> em.find(Parcel.class, parcel.id).relabel("" + n);
                default -> em.find(Parcel.class, parcel.id).tell("" + n);
            }
        });

        assertThat(sharing.fired)
                .isEqualTo(IntStream.range(0, EVENTS)
                        .mapToObj(n -> n + " in {\"number\":" + n + "}")
                        .toList());
        assertThat(sharing.delivered)
                .isEqualTo(IntStream.range(0, EVENTS).mapToObj(n -> "" + n).toList());
        assertSharedUnlessCached();
    }

    @Test
    void eventsThatOnlyInsertShareAndFireWhatTheirCallbacksRaise() {
        handle(n -> {
            var parcel = new Parcel("" + n);
            parcel.label = "tells of writes";
            em.persist(parcel);
        });

        assertThat(sharing.delivered).hasSize(2 * EVENTS);
        assertThat(sharing.transactions).hasSizeLessThan(EVENTS);
    }

    @Test
    void noEventFindsAnEntityThatAnEarlierOneHasRemoved() {
        List<Shelf> shelves =
                Stream.generate(() -> saved(new Shelf())).limit(EVENTS / 4).toList();
        var found = new ArrayList<Integer>();

        handle(n -> {
            Shelf shelf = em.find(Shelf.class, shelves.get(n / 4).id);
            if (shelf != null) {
                found.add(n % 4);
                em.remove(shelf);
            }
        });

        assertThat(found).hasSize(EVENTS / 4).containsOnly(0);
    }

    @Test
    void anEntityManagerThatTheHandlerClosesLosesNoUpdate() {
        Shelf shelf = saved(new Shelf());

        handle(n -> {
            try (var own = em.getEntityManagerFactory().createEntityManager()) {
                own.joinTransaction();
                Shelf found = own.find(Shelf.class, shelf.id);
                found.note = found.note == null ? "1" : "" + (Integer.parseInt(found.note) + 1);
            }
        });

        assertThat(node.inTransaction(() -> em.find(Shelf.class, shelf.id).note))
                .isEqualTo("" + EVENTS);
    }

    @Test
    void aChangeThatASynchronizationMakesIsNotLost() {
        List<Shelf> shelves =
                Stream.generate(() -> saved(new Shelf())).limit(20).toList();

        handle(n -> {
            // Fired first, so that the observer runs before the provider's own flush.
            var found = new ArrayList<Shelf>();
            sharing.beforeCompletion.fire(
                    () -> found.forEach(shelf -> shelf.note = (shelf.note == null ? "" : shelf.note) + "x"));
            found.add(em.find(Shelf.class, shelves.get(n % 20).id));
        });

        assertThat(shelves)
                .map(shelf -> node.inTransaction(() -> em.find(Shelf.class, shelf.id).note))
                .containsOnly("x".repeat(EVENTS / 20));
    }

    /** EclipseLink keeps the flush mode where the outbox cannot see it. */
    @Test
    void theFlushModeOfOneEventDoesNotApplyToTheNext() {
        assumeTrue(em.getEntityManagerFactory().getClass().getName().startsWith("org.hibernate."));
        Shelf shelf = saved(new Shelf());
        var found = new HashMap<Integer, Long>();

        handle(n -> {
            if (n % 10 == 0) {
                em.setFlushMode(FlushModeType.COMMIT);
            }
            em.find(Shelf.class, shelf.id).note = "" + n;
            String count = "SELECT COUNT(s) FROM Shelf s WHERE s.note = '" + n + "'";
            found.put(n, em.createQuery(count, Long.class).getSingleResult());
        });

        assertThat(found).allSatisfy((n, count) -> assertThat(count).isEqualTo(n % 10 == 0 ? 0 : 1));
    }

    @Test
    void anEntityManagerThatIsNotJoinedWritesNothing() {
        Shelf shelf = saved(new Shelf());

        handle(n -> {
            var own = em.getEntityManagerFactory().createEntityManager(SynchronizationType.UNSYNCHRONIZED);
            own.find(Shelf.class, shelf.id).note = "not joined";
        });

        assertThat(node.inTransaction(() -> em.find(Shelf.class, shelf.id).note))
                .isNull();
    }

    @Test
    void aLockThatActsAtTheCommitIsNotDropped() {
        Parcel parcel = saved(new Parcel("made"));

        handle(n -> em.find(Parcel.class, parcel.id, LockModeType.OPTIMISTIC_FORCE_INCREMENT));

        assertThat(node.inTransaction(() -> em.find(Parcel.class, parcel.id).version))
                .isEqualTo(parcel.version + EVENTS);
    }
}
