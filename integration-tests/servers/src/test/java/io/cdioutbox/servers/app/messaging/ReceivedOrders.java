package io.cdioutbox.servers.app.messaging;

import io.cdioutbox.servers.app.model.Notebook;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Inject;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Notes each order that has come back from the broker. */
@ApplicationScoped
public class ReceivedOrders {
    public static final String FAILS_TWICE = "fails twice";

    private final Map<String, Integer> failures = new ConcurrentHashMap<>();

    @Inject
    Notebook notebook;

    /** The test fires with {@code onlyFor}, so only a received order reaches this. */
    void note(@Observes OrderPlaced order) {
        notebook.say(order.customer(), order.product());
        if (order.product().equals(FAILS_TWICE) && failures.merge(order.customer(), 1, Integer::sum) <= 2) {
            throw new IllegalStateException("not yet");
        }
    }
}
