package io.cdioutbox.servers.app.messaging;

import io.cdioutbox.servers.app.model.Notebook;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Inject;

/** Notes each order that has come back from the broker. */
@ApplicationScoped
public class ReceivedOrders {
    @Inject
    Notebook notebook;

    /** The test fires with {@code onlyFor}, so only a received order reaches this. */
    void note(@Observes OrderPlaced order) {
        notebook.say(order.customer(), order.product());
    }
}
