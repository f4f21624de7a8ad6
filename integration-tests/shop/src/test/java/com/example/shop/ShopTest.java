package com.example.shop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.example.shop.PaymentWebhook.Notice;
import io.cdioutbox.Store;
import io.cdioutbox.testing.Application;
import io.cdioutbox.testing.JpaProvider;
import io.cdioutbox.testing.OutboxKit;
import jakarta.inject.Inject;
import jakarta.persistence.EntityManager;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The shop's beans on the test kit: the real outbox, with no server and no waiting. */
class ShopTest {
    @RegisterExtension
    OutboxKit kit = OutboxKit.of(Application.of(
                    Checkout.class,
                    Shipping.class,
                    Carrier.class,
                    PaymentWebhook.class,
                    Payments.class,
                    Invoicing.class)
            .entities(JpaProvider.HIBERNATE, PurchaseOrder.class, Shipment.class)
            .entities("billing", JpaProvider.HIBERNATE, Invoice.class));

    @Inject
    Checkout checkout;

    @Inject
    PaymentWebhook webhook;

    @Inject
    EntityManager entities;

    @Inject
    @Store("billing")
    EntityManager billing;

    @Test
    void anOrderRaisesAnEventWithItsGeneratedId() {
        long order = place("book");

        kit.assertFired(new OrderPlaced(order, "ada", "book"));
    }

    @Test
    void aRefusedBasketFiresNothing() {
        var basket = List.of(order("book", 20), order("yacht", 90_000));

        assertThatThrownBy(() -> checkout.place(basket)).isInstanceOf(CreditRefused.class);

        kit.assertNotFired(OrderPlaced.class);
        assertThat(kit.waiting()).isEmpty();
    }

    @Test
    void anOrderThatIsDeliveredTwiceIsShippedAndInvoicedOnce() {
        long order = place("book");

        kit.deliverTwice();

        assertThat(all(Shipment.class)).extracting(Shipment::orderId).containsExactly(order);
        assertThat(all(Invoice.class)).extracting(Invoice::orderId).containsExactly(order);
    }

    @Test
    void aCustomersNextOrderWaitsUntilTheCarrierTakesThePiano() {
        long piano = place("piano");
        long book = place("book");

        for (int refusal = 0; refusal < 2; refusal++) {
            assertThat(kit.attemptDelivery()).hasSize(1);
            assertThat(all(Shipment.class)).isEmpty();
            kit.advanceToNextDue();
        }
        kit.deliver();

        assertThat(all(Shipment.class)).extracting(Shipment::orderId).containsExactly(piano, book);
        assertThat(all(Invoice.class)).extracting(Invoice::orderId).containsExactly(piano, book);
    }

    @Test
    void aRepeatedNoticeIsCreditedOnce() {
        long order = place("book");
        var deposit = new Notice("pay-1", order, BigDecimal.valueOf(5));

        webhook.receive(deposit);
        kit.deliver();
        webhook.receive(deposit);
        webhook.receive(new Notice("pay-2", order, BigDecimal.valueOf(15)));
        kit.deliver();

        assertThat(all(PurchaseOrder.class).get(0).paid()).isEqualByComparingTo("20");
    }

    @Test
    void aPaymentForNoOrderBecomesADeadLetter() {
        webhook.receive(new Notice("pay-1", 404, BigDecimal.TEN));

        assertThat(kit.attemptDelivery()).singleElement().asString().contains("There is no order 404");

        kit.assertDeadLetter();
    }

    private long place(String product) {
        PurchaseOrder order = order(product, 20);
        checkout.place(List.of(order));
        return order.id();
    }

    private static PurchaseOrder order(String product, long price) {
        return new PurchaseOrder("ada", product, BigDecimal.valueOf(price));
    }

    private <T> List<T> all(Class<T> type) {
        var found = new ArrayList<T>();
        var unit = type == Invoice.class ? billing : entities;
        kit.transaction(() -> found.addAll(unit.createQuery("FROM " + type.getSimpleName() + " ORDER BY id", type)
                .getResultList()));
        return found;
    }
}
