package io.cdioutbox.weld.aggregate;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.cdioutbox.testing.OutboxNode;
import io.cdioutbox.weld.aggregate.Order.OrderPlaced;
import io.cdioutbox.weld.aggregate.Order.OrderShipped;
import jakarta.persistence.EntityManager;
import jakarta.persistence.LockModeType;
import jakarta.transaction.TransactionManager;
import jakarta.transaction.UserTransaction;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** What aggregates do on every JPA provider. */
abstract class AggregateContract extends WithAggregates {

    // Each way of saving an entity fires its events, and nothing else does.

    @Test
    void savingAnOrderFiresItsEventsWithTheGeneratedId() {
        node.transaction(() -> em.persist(new Order("Ada")));
        long id = ((OrderPlaced) observers.orders.get(0)).orderId();

        node.bean(Shipping.class).ship(id);

        assertThat(observers.orders).containsExactly(new OrderPlaced(id, "Ada"), new OrderShipped(id));
    }

    @Test
    void anEventRaisedBeforeTheTransactionIsFiredInIt() {
        var parcel = new Parcel("made");
        parcel.tellId();
        node.transaction(() -> em.persist(parcel));

        assertFired("made", "id " + parcel.id);
    }

    @Test
    void anEntityThatIsOtherwiseUnchangedFiresAndKeepsItsVersion() {
        var parcel = saved();
        node.transaction(() -> find(parcel).tell("seen"));

        assertFired("seen");
        assertThat(node.inTransaction(() -> find(parcel).version)).isEqualTo(parcel.version);
    }

    @Test
    void theInterfaceFormFiresToo() {
        var invoice = new Invoice();
        invoice.remind();
        node.transaction(() -> em.persist(invoice));
        node.transaction(() -> em.find(Invoice.class, invoice.id).remind());
        node.transaction(() -> em.getReference(Invoice.class, invoice.id).remind());

        assertFired("reminded", "reminded", "reminded");
    }

    @Test
    void cascadedChildrenAndOrphansFire() {
        var parent = saved();
        node.transaction(() -> find(parent).contents.add(new Parcel("added")));
        node.transaction(() -> find(parent).contents.remove(0).tell("taken out"));

        assertFired("added", "taken out");
    }

    @Test
    void aChildOfAPlainEntityFiresThoughOnlyTheCommitFindsIt() {
        var shelf = new Shelf();
        node.transaction(() -> em.persist(shelf));
        node.transaction(() -> em.find(Shelf.class, shelf.id).parcels.add(new Parcel("shelved")));

        assertFired("shelved");
    }

    @Test
    void eventsAroundARemovalAreFired() {
        var parcel = saved();
        node.transaction(() -> {
            var found = find(parcel);
            found.tell("before");
            em.remove(found);
            found.tell("after");
        });
        node.transaction(() -> {
            var brief = new Parcel("short-lived");
            em.persist(brief);
            em.remove(brief);
        });

        assertFired("before", "after", "short-lived");
    }

    @Test
    void anEntityMayRaiseInItsOwnCallbacks() {
        var parcel = saved();
        node.transaction(() -> find(parcel).label = "with callbacks");
        node.transaction(() -> em.remove(find(parcel)));

        assertFired("@PreUpdate", "@PostRemove");
    }

    @Test
    void whatAnEntityRaisesOnceItIsWrittenFiresThoughItIsClearedAway() {
        var parcel = new Parcel("made");
        parcel.label = "tells of writes";
        node.transaction(() -> {
            em.persist(parcel);
            em.flush();
            em.clear();
            find(parcel).label = "tells of writes again";
            em.flush();
            em.clear();
            em.remove(find(parcel));
            em.flush();
            em.clear();
        });

        assertFired("made", "written", "written", "@PostRemove");
    }

    @Test
    void aLazyReferenceFires() {
        var parcel = saved();
        node.transaction(() -> em.getReference(Parcel.class, parcel.id).tell("lazy"));

        assertFired("lazy");
    }

    @Test
    void whatIsNotSavedFiresNothing() {
        var parcel = saved();
        node.transaction(() -> {
            new Parcel("never saved").tell("at all");
            parcel.relabel("detached before");
            var found = find(parcel);
            found.relabel("detached after");
            em.detach(found);
            find(parcel).relabel("cleared");
            em.clear();
            found = find(parcel);
            found.relabel("refreshed");
            em.refresh(found);
        });
        node.transaction(() -> find(parcel));

        assertThat(observers.plain).isEmpty();
        assertFired();
    }

    @Test
    void whatWasFlushedFiresThoughItIsClearedAway() {
        var parcel = saved();
        node.transaction(() -> {
            var found = find(parcel);
            found.tell("flushed");
            em.flush();
            em.clear();
            found.tell("detached");
            find(parcel).relabel("written for a query");
            em.createQuery("select count(p) from Parcel p").getSingleResult();
            em.clear();
        });

        assertFired("flushed", "written for a query");
    }

    @Test
    void takingALockKeepsTheEvents() {
        var parcel = saved();
        node.transaction(() -> {
            var found = find(parcel);
            found.tell("locked");
            em.lock(found, LockModeType.PESSIMISTIC_WRITE);
        });

        assertFired("locked");
    }

    @Test
    void theProvidersOwnCallsOfAConstructorFireNothing() {
        var ticket = new Ticket();
        node.transaction(() -> em.persist(ticket));
        node.transaction(() -> em.refresh(em.find(Ticket.class, ticket.getId())));
        assertFired("opened");

        node.transaction(() -> em.merge(new Ticket()));
        assertFired("opened");
    }

    @Test
    void anEntityManagerThatOutlivesItsTransactionsFiresWhenItJoinsOne() throws Exception {
        var id = saved().id;
        var transaction = node.bean(UserTransaction.class);
        try (var extended = em.getEntityManagerFactory().createEntityManager()) {
            var parcel = extended.find(Parcel.class, id);
            parcel.tell("between transactions");
            node.transaction(() -> {});
            assertFired();

            transaction.begin();
            extended.joinTransaction();
            transaction.commit();
        }

        assertFired("between transactions");
    }

    // The events of a detached entity are fired once, by the merge that commits.

    @Test
    void aMergeFiresOnceHoweverOftenItIsRepeated() {
        var parcel = saved();
        parcel.tell("detached");
        node.transaction(() -> {
            em.merge(parcel).tell("merged");
            em.merge(parcel);
        });
        node.transaction(() -> em.merge(parcel));

        assertFired("detached", "merged");
    }

    @Test
    void aMergeOfNewEntitiesFiresWhatItCascadesTo() {
        var parent = new Parcel("parent");
        parent.contents.add(new Parcel("child"));
        node.transaction(() -> {
            em.merge(parent);
            em.merge(new Order("Ada"));
            // A read makes EclipseLink report the copies as if they had just been loaded.
            em.find(Parcel.class, -1L);
        });

        assertThat(observers.orders).singleElement().matches(placed -> ((OrderPlaced) placed).orderId() > 0);
        assertFired("parent", "child");
    }

    @Test
    void aMergeFailsIfASupplierWouldMissTheGeneratedId() {
        var parcel = new Parcel("made");
        parcel.tellId();

        assertThatThrownBy(() -> node.transaction(() -> em.merge(parcel)))
                .hasStackTraceContaining("Save it with persist, or raise((Parcel saved) -> ...)");
        assertFired();
    }

    @Test
    void eventsSurviveTheSerializationOfADetachedEntity() throws Exception {
        var parcel = saved();
        parcel.tell("first");
        parcel.tell("second");
        var bytes = new ByteArrayOutputStream();
        try (var out = new ObjectOutputStream(bytes)) {
            out.writeObject(parcel);
        }
        var copy = (Parcel) new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray())).readObject();
        copy.tell("third");
        node.transaction(() -> em.merge(copy));

        assertFired("first", "second", "third");
    }

    @Test
    void aSaveThatFailsAndIsRepeatedFiresOnce() {
        var invoice = new Invoice();
        invoice.remind();
        var parcel = saved();
        parcel.tell("merged");
        OutboxNode.Work save = () -> {
            em.persist(invoice);
            em.merge(parcel);
            em.flush();
        };

        failing(save);
        observers.reaction = what -> {
            throw new IllegalArgumentException("refused by an observer");
        };
        assertThatThrownBy(() -> node.transaction(save)).hasStackTraceContaining("refused by an observer");
        assertFired();

        node.transaction(save);
        assertFired("reminded", "merged");
    }

    @Test
    void aMergeFailsWhileAnotherTransactionThatMayYetRollBackHasTheEvents() throws Exception {
        var parcel = saved();
        parcel.tell("contested");
        var transactions = node.bean(TransactionManager.class);
        transactions.begin();
        em.merge(parcel);
        em.flush();
        var first = transactions.suspend();

        var refusal = catchThrowable(() -> node.transaction(() -> em.merge(parcel)));
        transactions.resume(first);
        transactions.rollback();

        assertThat(refusal).hasStackTraceContaining("another transaction is saving");
        node.transaction(() -> em.merge(parcel));
        assertFired("contested");
    }

    // A commit fires its events in the order raised, and saves what their observers change.

    @Test
    void aFlushThatTheCommitRefusesFiresNothing() {
        var parcel = saved();

        assertThatThrownBy(() -> node.transaction(() -> find(parcel).relabel("x".repeat(41))))
                .hasStackTraceContaining("too long");
        assertThat(observers.plain).isEmpty();
        assertFired();
    }

    @Test
    void whatAnObserverChangesIsSavedAndFiredToo() {
        var first = saved();
        var second = saved();
        observers.reaction = what -> {
            if (what.equals("cause")) {
                find(second).relabel("effect");
                em.persist(new Parcel("side effect"));
            }
        };
        node.transaction(() -> find(first).tell("cause"));

        assertFired("cause", "effect", "side effect");
        assertThat(node.inTransaction(() -> find(second).label)).isEqualTo("effect");
    }

    @Test
    void aCycleOfEventsFailsTheTransaction() {
        var parcel = saved();
        observers.reaction = what -> find(parcel).tell("again");

        assertThatThrownBy(() -> node.transaction(() -> find(parcel).tell("again")))
                .hasStackTraceContaining("still raises events after 100 rounds");
        assertFired();
    }

    @Test
    void eventsKeepTheOrderInWhichTheyWereRaised() {
        var random = new Random(5);
        var parcels = List.of(saved(), saved(), saved());
        var raised = new ArrayList<String>();
        node.transaction(() -> {
            for (int i = 0; i < 100; i++) {
                String what = "event " + i;
                raised.add(what);
                switch (random.nextInt(5)) {
                    case 0 -> em.persist(new Parcel(what));
                    case 1 -> em.merge(new Parcel(what));
                    case 2 -> find(parcels.get(random.nextInt(3))).relabel(what);
                    default -> find(parcels.get(random.nextInt(3))).tell(what);
                }
                if (random.nextInt(10) == 0) {
                    em.flush();
                    em.clear();
                }
            }
        });

        assertFired(raised.toArray(String[]::new));
    }

    @Test
    void tenThousandEntitiesFireInOneTransaction() {
        List<String> customers =
                IntStream.range(0, 10_000).mapToObj(n -> "customer " + n).toList();
        node.transaction(() -> customers.forEach(customer -> em.persist(new Order(customer))));

        assertThat(observers.orders.stream()
                        .map(placed -> ((OrderPlaced) placed).customer())
                        .toList())
                .isEqualTo(customers);
    }

    @Test
    void anotherApplicationInTheJvmGetsItsOwnEventsFromItsFirstMergeOn() {
        try (var other = OutboxNode.start(application().beans(TransactionalObservers.class))) {
            var otherEm = other.bean(EntityManager.class);
            var shelf = new Shelf();
            shelf.parcels.add(new Parcel("there"));
            other.transaction(() -> otherEm.merge(shelf));
            node.transaction(() -> em.persist(new Parcel("here")));
            other.transaction(() -> otherEm.find(Shelf.class, shelf.id).parcels.add(new Parcel("cascaded")));

            assertFired("here");
            assertThat(other.bean(Observers.class).inline).containsExactly("there", "cascaded");
            assertThat(other.bean(TransactionalObservers.class).seen).containsExactly("there", "cascaded");
        }
    }
}
