package com.example.shop;

import static com.example.shop.RunningShop.books;
import static org.assertj.core.api.Assertions.assertThat;

import io.cdioutbox.databases.Databases;
import io.cdioutbox.databases.TestDatabase;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The shop on WildFly as it is shipped, which has neither MicroProfile Health nor OpenTelemetry. */
class ShopIT {

    @Test
    void theDemoEndsWithEveryOrderHandledOnce() throws Exception {
        var lines = new ArrayList<String>();
        Demo.run(false, lines::add);
        assertThat(lines).last().asString().contains("exactly once");
    }

    @Test
    void aSecondNodeFinishesTheWorkOfOneThatIsKilled() throws Exception {
        try (var postgres = Databases.postgres()) {
            TestDatabase database = postgres.create();
            TestDatabase billing = postgres.create();
            try (var doomed = new RunningShop("doomed", database, billing);
                    var survivor = new RunningShop("survivor", database, billing)) {
                survivor.awaitNodes(2);
                List<String> orders = books(16, 20);
                assertThat(survivor.place(orders)).isTrue();
                assertThat(doomed.place(orders)).isTrue();
                survivor.awaitBacklogAtMost(2L * orders.size() - 50);

                doomed.server.kill();
                assertThat(Audit.of(database).unshipped()).isPositive();
                assertThat(survivor.place(orders)).isTrue();

                survivor.awaitAllInvoiced();
                Audit.of(database).assertShippedOnceAndInOrder(3L * orders.size());
                InvoiceAudit.of(database, billing).assertInvoicedOnceAndInOrder(3L * orders.size());
            }
        }
    }
}
