package io.cdioutbox.weld;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cdioutbox.Durable;
import io.cdioutbox.StoreId;
import io.cdioutbox.testing.Application;
import io.cdioutbox.testing.OutboxNode;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Observes;
import java.lang.reflect.Proxy;
import java.sql.SQLException;
import java.util.concurrent.atomic.AtomicReference;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;

/** The servers' suite has the transactions that do need XA. */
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
}
