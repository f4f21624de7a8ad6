package io.cdioutbox.servers.app.configured;

import io.cdioutbox.Durable;
import io.cdioutbox.Ordering;
import io.cdioutbox.servers.app.model.Said;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Observes;

/** Always fails, in the queue to which the server's own configuration allows one attempt. */
@ApplicationScoped
public class Doomed {
    @Durable(queue = "configured", ordering = Ordering.NONE)
    void on(@Observes Said said) {
        throw new IllegalStateException("Doomed");
    }
}
