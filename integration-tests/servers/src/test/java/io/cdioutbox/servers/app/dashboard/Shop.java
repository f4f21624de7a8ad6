package io.cdioutbox.servers.app.dashboard;

import io.cdioutbox.Durable;
import io.cdioutbox.Ordering;
import io.cdioutbox.OrderingKey;
import io.cdioutbox.Outbox;
import io.cdioutbox.PermanentFailure;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Inject;
import jakarta.servlet.ServletException;
import jakarta.servlet.annotation.WebServlet;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import jakarta.transaction.Transactional;
import java.io.UncheckedIOException;
import java.net.ConnectException;
import java.time.Duration;

/** Orders whose number ends with 3 get no receipt, and those that end with 13 cannot be charged either. */
@ApplicationScoped
public class Shop {
    @Inject
    Outbox outbox;

    /** A key of 35 characters. */
    public static String key(int number) {
        return "ORD-2027-EU-WEST-WEBSHOP-%010d".formatted(number);
    }

    @Transactional
    public void place(String order) {
        outbox.event(new OrderPlaced(order)).fire();
        outbox.event(new PaymentDue(order, "authorize")).fire();
        outbox.event(new PaymentDue(order, "capture")).fire();
        outbox.event(new ReviewDue(order))
                .delay(Duration.ofDays(7))
                .replacing(order)
                .fire();
    }

    @Durable(queue = "shipping", ordering = Ordering.PER_KEY, rate = "10/s")
    public void ship(@Observes OrderPlaced placed) {}

    @Durable(queue = "receipts", ordering = Ordering.PER_KEY, transactional = false)
    public void mail(@Observes OrderPlaced placed) {
        if (placed.order().endsWith("3")) {
            throw new PermanentFailure("550 5.1.1 The mailbox of this recipient does not exist");
        }
    }

    @Durable(queue = "payments", ordering = Ordering.PER_KEY)
    public void charge(@Observes PaymentDue payment) {
        if (payment.order().endsWith("13")) {
            throw new UncheckedIOException("The gateway failed", new ConnectException("Connection refused"));
        }
    }

    @Durable(queue = "reviews", ordering = Ordering.PER_KEY)
    public void ask(@Observes ReviewDue review) {}

    public record OrderPlaced(@OrderingKey String order) {}

    public record PaymentDue(@OrderingKey String order, String step) {}

    public record ReviewDue(@OrderingKey String order) {}

    @WebServlet("/orders")
    public static class Checkout extends HttpServlet {
        private static final long serialVersionUID = 1;

        @Inject
        transient Shop shop;

        @Override
        protected void doPost(HttpServletRequest request, HttpServletResponse response) {
            shop.place(key(Integer.parseInt(request.getParameter("number"))));
        }
    }

    /** Does what a session's timeout does. Liberty keeps a login apart from the session. */
    @WebServlet("/expire")
    public static class Expiry extends HttpServlet {
        private static final long serialVersionUID = 1;

        @Override
        protected void doPost(HttpServletRequest request, HttpServletResponse response) throws ServletException {
            request.logout();
            request.getSession().invalidate();
        }
    }
}
