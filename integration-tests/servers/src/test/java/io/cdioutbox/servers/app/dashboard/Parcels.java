package io.cdioutbox.servers.app.dashboard;

import io.cdioutbox.Durable;
import io.cdioutbox.Ordering;
import io.cdioutbox.PermanentFailure;
import io.cdioutbox.RetryLater;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Event;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Inject;
import jakarta.servlet.annotation.WebServlet;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import jakarta.transaction.Transactional;
import java.time.Duration;

/** Parcels that cannot be shipped, each for a reason that its recipient stands for. A test posts them. */
@ApplicationScoped
public class Parcels {
    @Inject
    Event<Parcel> parcels;

    @Transactional
    public void post(String recipient, int count) {
        for (int i = 0; i < count; i++) {
            parcels.fire(new Parcel(recipient, i));
        }
    }

    @Durable(queue = "parcels", ordering = Ordering.NONE)
    public void ship(@Observes Parcel parcel) {
        throw switch (parcel.recipient()) {
            case "busy" -> new RetryLater(Duration.ofHours(1));
            case "heavy" -> new PermanentFailure("Parcel " + parcel.number() + " weighs too much");
            default -> new PermanentFailure("Nobody knows " + parcel.recipient() + " there");
        };
    }

    public record Parcel(String recipient, int number) {}

    @WebServlet("/parcels")
    public static class Counter extends HttpServlet {
        private static final long serialVersionUID = 1;

        @Inject
        transient Parcels parcels;

        @Override
        protected void doPost(HttpServletRequest request, HttpServletResponse response) {
            parcels.post(request.getParameter("to"), Integer.parseInt(request.getParameter("count")));
        }
    }
}
