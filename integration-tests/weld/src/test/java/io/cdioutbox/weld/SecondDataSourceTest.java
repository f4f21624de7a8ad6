package io.cdioutbox.weld;

import static jakarta.transaction.Transactional.TxType.REQUIRES_NEW;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cdioutbox.Durable;
import io.cdioutbox.Filter;
import io.cdioutbox.Store;
import io.cdioutbox.StoreId;
import io.cdioutbox.testing.Application;
import io.cdioutbox.testing.OutboxNode;
import io.cdioutbox.testing.OutboxNode.Work;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import jakarta.transaction.Transactional;
import java.lang.reflect.Proxy;
import java.sql.SQLException;
import java.util.concurrent.atomic.AtomicReference;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;

/** The servers' suite has more transactions that do need XA. */
class SecondDataSourceTest {
    private static final StoreId BILLING = StoreId.named("billing");

    record Billed(int number) {}

    @ApplicationScoped
    static class Handlers {
        @Durable
        void on(@Observes Billed event) {}
    }

    @Test
    void aDatabaseThatIsDownIsNotTakenForASecondDataSource() {
        var refusal = new AtomicReference<String>();
        var application = Application.of(Handlers.class)
                .setting("outbox.worker.enabled", "false")
                .store("billing")
                .wrapDataSource(BILLING, pool -> (DataSource) Proxy.newProxyInstance(
                        getClass().getClassLoader(), new Class<?>[] {DataSource.class}, (self, method, arguments) -> {
                            if (refusal.get() != null) {
                                throw new SQLException(refusal.get());
                            }
                            return method.invoke(pool, arguments);
                        }));
        try (var node = OutboxNode.start(application)) {
            Runnable bill = () -> node.outbox().in(BILLING).event(new Billed(1)).fire();
            node.transaction(bill::run);

            refusal.set("Connection refused");
            assertThatThrownBy(() -> node.transaction(() -> {
                        node.fire(new Billed(2));
                        bill.run();
                    }))
                    .hasMessageContaining("Connection refused");

            // Pools say this of a dead connection too.
            refusal.set("Failed to enlist");
            assertThatThrownBy(() -> node.transaction(bill::run)).hasMessageContaining("Failed to enlist");
        }
    }

    @ApplicationScoped
    static class Reader {
        @Transactional(REQUIRES_NEW)
        void readSeparately(DataSource source) throws SQLException {
            source.getConnection().close();
        }
    }

    @Singleton
    static class Reporting {
        Work work;

        @Durable
        void on(@Observes Billed event) throws Exception {
            work.run();
        }
    }

    @Test
    void aHandlerIsToldOfXaOnlyIfItsOwnTransactionRefusedADataSource() {
        var application = Application.of(Reporting.class, Reader.class)
                .setting("outbox.worker.enabled", "false")
                .store("billing");
        try (var node = OutboxNode.start(application)) {
            DataSource own = node.bean(DataSource.class);
            DataSource dead = (DataSource) Proxy.newProxyInstance(
                    getClass().getClassLoader(), new Class<?>[] {DataSource.class}, (self, method, arguments) -> {
                        throw new SQLException("Failed to enlist");
                    });

            assertThat(failureOf(node, () -> {
                        own.getConnection().close();
                        node.bean(Reader.class).readSeparately(dead);
                    }))
                    .hasStackTraceContaining("Failed to enlist")
                    .hasMessageNotContaining("XA");
            assertThat(failureOf(node, () -> {
                        own.getConnection().close();
                        node.bean(DataSource.class, Store.Literal.of("billing"))
                                .getConnection()
                                .close();
                    }))
                    .hasMessageContaining("not both XA")
                    .hasStackTraceContaining("Failed to enlist");
            assertThat(node.outbox().waiting(Filter.all()).list().get(0).attempts())
                    .isOne();
        }
    }

    private static Throwable failureOf(OutboxNode node, Work handler) {
        node.outbox().waiting(Filter.all()).setAside();
        node.bean(Reporting.class).work = handler;
        node.fire(new Billed(1));
        return node.outbox().dispatch().get(0).failures().get(0);
    }
}
