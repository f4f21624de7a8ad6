package com.example.shop;

import static com.example.shop.RunningShop.order;
import static com.example.shop.RunningShop.patiently;
import static org.assertj.core.api.Assertions.assertThat;

import io.cdioutbox.databases.Databases;
import io.cdioutbox.databases.TestDatabase;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The payment provider's view of the shop, over HTTP. */
class WebhookIT {

    @Test
    void aRepeatedNoticeIsAcceptedAndCreditedOnce() throws Exception {
        try (var postgres = Databases.postgres()) {
            TestDatabase database = postgres.create();
            try (var shop = new RunningShop("webhook", database, postgres.create())) {
                assertThat(shop.place(List.of(order("ada", "book", 20)))).isTrue();

                assertThat(pay(shop, "pay-1", 5)).isEqualTo(204);
                assertThat(pay(shop, "pay-1", 5)).isEqualTo(204);
                assertThat(pay(shop, "", 5)).isEqualTo(400);
                assertThat(pay(shop, "pay-2", 15)).isEqualTo(204);

                // An order's payments are credited in turn, so this waits for the last.
                patiently(() -> paid(database) >= 20);
                assertThat(paid(database)).isEqualTo(20);
            }
        }
    }

    private static int pay(RunningShop shop, String id, int amount) throws IOException, InterruptedException {
        return shop.post("webhooks/payments", "{\"id\":\"%s\",\"orderId\":1,\"amount\":%d}".formatted(id, amount))
                .statusCode();
    }

    private static int paid(TestDatabase database) {
        String sum = database.column("SELECT sum(paid) FROM purchase_order").get(0);
        return new BigDecimal(sum).intValueExact();
    }
}
