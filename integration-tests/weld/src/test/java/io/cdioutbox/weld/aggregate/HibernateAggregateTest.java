package io.cdioutbox.weld.aggregate;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import io.cdioutbox.testing.Application;
import io.cdioutbox.testing.JpaProvider;
import io.cdioutbox.testing.OutboxNode;
import jakarta.persistence.EntityManager;
import org.hibernate.Session;
import org.hibernate.SessionFactory;
import org.hibernate.Version;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

class HibernateAggregateTest extends AggregateContract {
    private static final boolean OLDEST = Version.getVersionString().startsWith("6.2.");
    private static final String NO_STATELESS_EVENTS = "The stateless sessions of Hibernate 6.2 call no listener";

    /** Its synchronization is an interposed one, as on WildFly. */
    @Override
    Application on(Application application) {
        return mapped(application, JpaProvider.HIBERNATE)
                .jpaProperty("hibernate.transaction.jta.platform", new InterposingPlatform());
    }

    @Nested
    class SharingTransactions extends SharingContract {
        @Override
        Application on(Application application) {
            return HibernateAggregateTest.this.on(application);
        }

        @Test
        void aSessionThatOneEventMakesReadOnlyLosesNoUpdateOfTheNext() {
            Shelf shelf = saved(new Shelf());

            handle(n -> {
                boolean onlyReads = n % 10 == 5;
                if (onlyReads) {
                    em.unwrap(Session.class).setDefaultReadOnly(true);
                }
                Shelf found = em.find(Shelf.class, shelf.id);
                if (!onlyReads) {
                    found.note = found.note == null ? "1" : "" + (Integer.parseInt(found.note) + 1);
                }
            });

            assertThat(node.inTransaction(() -> em.find(Shelf.class, shelf.id).note))
                    .isEqualTo("" + EVENTS * 9 / 10);
        }
    }

    @Test
    @EnabledIfSystemProperty(named = "expected.hibernate", matches = ".+")
    void theBuildHasPutTheOtherVersionInPlace() {
        assertThat(Version.getVersionString()).isEqualTo(System.getProperty("expected.hibernate"));
    }

    @Test
    void anIdentityInsertFiresThoughItIsNeverFlushed() {
        node.transaction(() -> {
            em.persist(new Parcel("inserted"));
            em.clear();
        });

        assertFired("inserted");
    }

    @Test
    void aStatelessSessionFires() {
        assumeFalse(OLDEST, NO_STATELESS_EVENTS);
        var invoice = new Invoice();
        node.transaction(() -> {
            try (var session = sessions().openStatelessSession()) {
                invoice.raise(new Happened("inserted"));
                session.insert(invoice);
                invoice.raise(new Happened("updated"));
                session.update(invoice);
                invoice.raise(new Happened("upserted"));
                session.upsert(invoice);
                invoice.raise(new Happened("deleted"));
                session.delete(invoice);
            }
        });

        assertFired("inserted", "updated", "upserted", "deleted");
    }

    @Test
    void aSaveOutsideJtaFails() {
        assumeFalse(OLDEST, NO_STATELESS_EVENTS);
        try (var session = sessions().openStatelessSession()) {
            assertThatThrownBy(() -> session.insert(new Parcel("outside")))
                    .hasMessageContaining("Use a JTA persistence unit and @Transactional");
        }
    }

    private SessionFactory sessions() {
        return em.getEntityManagerFactory().unwrap(SessionFactory.class);
    }

    /** Hibernate 6.2 gives the id to the original too, so there the supplier does not miss it. */
    @Test
    @Override
    void aMergeFailsIfASupplierWouldMissTheGeneratedId() {
        if (!OLDEST) {
            super.aMergeFailsIfASupplierWouldMissTheGeneratedId();
            return;
        }
        var parcel = new Parcel("made");
        parcel.tellId();

        Parcel saved = node.inTransaction(() -> em.merge(parcel));

        assertFired("made", "id " + saved.id);
    }

    @Test
    void anEventThatIsTooLateForItsTransactionalObserversFailsTheCommit() {
        try (var other = OutboxNode.start(application().beans(TransactionalObservers.class));
                var extended = other.bean(EntityManager.class)
                        .getEntityManagerFactory()
                        .createEntityManager()) {
            var parcel = new Parcel("made");
            other.transaction(() -> {
                extended.joinTransaction();
                extended.persist(parcel);
            });
            parcel.tell("late");

            assertThatThrownBy(() -> other.transaction(extended::joinTransaction))
                    .hasStackTraceContaining("Call EntityManager.flush() before the commit");
            assertThat(other.bean(TransactionalObservers.class).seen).containsExactly("made");
        }
    }
}
