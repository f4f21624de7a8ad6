package io.cdioutbox.servers.app.dashboard;

import io.cdioutbox.Durable;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Observes;

/** Takes the orders of the {@link Shop} across to a second store. */
@ApplicationScoped
public class Invoices {

    @Durable(store = "billing")
    public void write(@Observes Shop.OrderPlaced placed) {}
}
