package io.cdioutbox.testing;

import static jakarta.enterprise.event.TransactionPhase.AFTER_SUCCESS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.agroal.api.AgroalDataSource;
import io.cdioutbox.internal.platform.Platform;
import jakarta.annotation.Resource;
import jakarta.enterprise.event.Event;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import jakarta.persistence.Entity;
import jakarta.persistence.EntityListeners;
import jakarta.persistence.EntityManager;
import jakarta.persistence.Id;
import jakarta.persistence.PersistenceContext;
import jakarta.persistence.PrePersist;
import jakarta.persistence.TransactionRequiredException;
import jakarta.transaction.Transactional;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import javax.sql.DataSource;
import org.h2.jdbcx.JdbcDataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class OutboxNodeTest {

    @Entity(name = "Parcel")
    @EntityListeners(Announcer.class)
    public static class Parcel {
        @Id
        long id;
    }

    public static class Announcer {
        @Inject
        Event<Long> saved;

        @PrePersist
        void announce(Parcel parcel) {
            saved.fire(parcel.id);
        }
    }

    @Singleton
    static class Depot {
        final List<Long> announced = new ArrayList<>();

        @PersistenceContext
        EntityManager em;

        @Resource(lookup = "java:app/depot")
        DataSource dataSource;

        @Transactional
        long store(long id) throws SQLException {
            var parcel = new Parcel();
            parcel.id = id;
            em.persist(parcel);
            em.flush();
            try (var connection = dataSource.getConnection();
                    var statement = connection.createStatement();
                    var rows = statement.executeQuery("SELECT COUNT(*) FROM Parcel")) {
                rows.next();
                return rows.getLong(1);
            }
        }

        void on(@Observes(during = AFTER_SUCCESS) Long id) {
            announced.add(id);
        }
    }

    @ParameterizedTest
    @EnumSource
    void jpaJdbcAndTransactionalObserversShareOneTransaction(JpaProvider provider) throws SQLException {
        try (var node = OutboxNode.start(Application.of(Depot.class).entities(provider, Parcel.class))) {
            var depot = node.bean(Depot.class);
            var em = node.bean(EntityManager.class);

            assertThat(depot.store(1)).isEqualTo(1);
            assertThatThrownBy(() -> node.transaction(() -> {
                        assertThat(depot.store(2)).isEqualTo(2);
                        throw new SQLException("changed my mind");
                    }))
                    .hasRootCauseMessage("changed my mind");

            assertThat(em.createQuery("SELECT p.id FROM Parcel p", Long.class).getResultList())
                    .containsExactly(1L);
            assertThat(depot.announced).containsExactly(1L);
            assertThatThrownBy(() -> em.persist(new Parcel())).isInstanceOf(TransactionRequiredException.class);
        }
    }

    @Test
    void theDatabaseInMemoryOutlivesThePoolsConnections() throws SQLException {
        var pools = new ArrayList<DataSource>();
        var application = Application.of(Depot.class)
                .entities(JpaProvider.HIBERNATE, Parcel.class)
                .xa(JdbcDataSource.class)
                .wrapDataSource(pool -> {
                    pools.add(pool);
                    return pool;
                });
        try (var node = OutboxNode.start(application)) {
            node.bean(Depot.class).store(1);

            assertThat(pools).hasSize(1);
            Connection physical;
            try (Connection pooled = pools.get(0).getConnection()) {
                physical = pooled.unwrap(Connection.class);
            }

            // The flush runs in the background, and so must spare a connection that is in use.
            ((AgroalDataSource) pools.get(0)).flush(AgroalDataSource.FlushMode.GRACEFUL);
            await().until(physical::isClosed);

            assertThat(node.bean(Depot.class).store(2)).isEqualTo(2);
        }
    }

    @Test
    void closingOneNodeStopsItsThreadsAndLeavesTheOtherRunning() throws SQLException {
        try (var staying = OutboxNode.start(Application.of().setting("outbox.concurrency", "2"))) {
            var leaving = OutboxNode.start(Application.of());
            var platform = leaving.bean(Platform.class);
            var thread = platform.threads().newThread(() -> {
                while (!Thread.interrupted()) {
                    LockSupport.park();
                }
            });
            thread.start();

            leaving.close();

            await().until(() -> !thread.isAlive() && platform.scheduler().isTerminated());
            assertThatThrownBy(platform.dataSource("default")::getConnection).isInstanceOf(SQLException.class);
            assertThat(platform.settings()).isEmpty();
            assertThat(staying.bean(Platform.class).settings()).containsEntry("outbox.concurrency", "2");
            try (var connection = staying.bean(DataSource.class).getConnection()) {
                assertThat(connection.isValid(5)).isTrue();
            }
        }
    }
}
