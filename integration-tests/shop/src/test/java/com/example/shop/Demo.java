package com.example.shop;

import static com.example.shop.RunningShop.books;
import static com.example.shop.RunningShop.order;
import static org.assertj.core.api.Assertions.assertThat;

import io.cdioutbox.databases.DatabaseServer;
import io.cdioutbox.databases.Databases;
import io.cdioutbox.databases.TestDatabase;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.function.Consumer;

/** Puts the shop through a rollback, a failing handler and a kill. A promise that does not hold ends it with an error. */
public final class Demo {
    private Demo() {}

    public static void main(String[] arguments) throws Exception {
        run(Boolean.getBoolean("demo.stay"), System.out::println);
    }

    static void run(boolean stay, Consumer<String> narrator) throws Exception {
        narrator.accept("Starting the shop on WildFly, with two PostgreSQL databases and no XA ...");
        try (DatabaseServer postgres = Databases.durablePostgres()) {
            run(postgres, stay, narrator);
        }
    }

    private static void run(DatabaseServer postgres, boolean stay, Consumer<String> narrator) throws Exception {
        TestDatabase database = postgres.create();
        TestDatabase billing = postgres.create();
        try (var shop = new RunningShop("demo", database, billing)) {
            assertThat(shop.place(List.of(order("Ada", "yacht", 900_000)))).isFalse();
            narrator.accept("1. An order for a yacht raises its event, is refused credit, and rolls back.");

            List<String> first = List.of(order("Ada", "piano", 4000), order("Ada", "stool", 90));
            assertThat(shop.place(first)).isTrue();
            narrator.accept(
                    "2. A piano and then a stool are ordered. The carrier turns the piano down: the stool must wait.");
            shop.awaitBacklogAtMost(0);

            List<String> rush = books(4, 60);
            assertThat(shop.place(rush)).isTrue();
            shop.awaitBacklogAtMost(rush.size() - 20);
            shop.server.kill();
            postgres.crash();
            postgres.restart();
            long left = Audit.of(database).unshipped();
            assertThat(left).as("orders waiting at the kill").isPositive();
            narrator.accept(
                    "3. %d more orders are placed. kill -9 of server and databases: %d unshipped, %d not invoiced ..."
                            .formatted(
                                    rush.size(),
                                    left,
                                    InvoiceAudit.of(database, billing).missing()));

            shop.server.start();
            shop.awaitAllInvoiced();
            Audit audit = Audit.of(database);
            narrator.accept("4. The shop's database holds %d orders: %d unshipped, %d shipped twice, %d out of order."
                    .formatted(audit.orders(), audit.unshipped(), audit.shippedTwice(), audit.outOfOrder()));
            narrator.accept("   The rollback left %d shipments, and the piano went at attempt %d."
                    .formatted(audit.shippedWithoutOrder(), audit.pianoAttempts()));
            audit.assertShippedOnceAndInOrder(first.size() + rush.size());
            assertThat(audit.pianoAttempts()).isEqualTo(3);

            InvoiceAudit invoices = InvoiceAudit.of(database, billing);
            narrator.accept("5. The billing database holds %d invoices: %d missing, %d written twice, %d out of order."
                    .formatted(invoices.invoices(), invoices.missing(), invoices.repeated(), invoices.outOfOrder()));
            invoices.assertInvoicedOnceAndInOrder(first.size() + rush.size());
            narrator.accept("Every committed order was shipped and invoiced exactly once, and in order.");

            if (stay) {
                leaveSomethingStuck(shop, narrator);
                narrator.accept("The shop is running until you press Ctrl-C. Try:");
                narrator.accept("  curl %s -H 'Content-Type: application/json' -d '[%s]'"
                        .formatted(shop.server.uri("/shop/api/orders"), order("Ada", "piano", 4000)));
                narrator.accept("  curl " + shop.server.uri("/shop/api/backlog"));
                new CountDownLatch(1).await();
            }
        }
    }

    private static void leaveSomethingStuck(RunningShop shop, Consumer<String> narrator) throws Exception {
        shop.place(List.of(
                order("Bo", "elephant", 9000),
                order("Bo", "hay", 40),
                order("Bo", "bucket", 8),
                order("Cy", "fireworks", 60)));
        narrator.accept("An elephant now blocks Bo's orders, and Cy's fireworks are a dead letter. Deal with them at");
        narrator.accept("  %s  (user %s, password %s)"
                .formatted(shop.server.uri("/shop/outbox/"), shop.operator.name(), shop.operator.password()));
    }
}
