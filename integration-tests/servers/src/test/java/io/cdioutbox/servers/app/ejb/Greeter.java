package io.cdioutbox.servers.app.ejb;

import io.cdioutbox.Durable;
import io.cdioutbox.Ordering;
import jakarta.enterprise.context.SessionScoped;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Inject;
import java.io.Serializable;

/** A handler that cannot be made on a worker, which has no session. */
public abstract class Greeter {
    @Inject
    Visitor visitor;

    public record Greeting(String topic) {}

    public record Visitor(String name) implements Serializable {}

    @SessionScoped
    public static class Login implements Serializable {
        @Produces
        Visitor visitor() {
            return new Visitor("Ann");
        }
    }

    @Durable(queue = "greetings", ordering = Ordering.NONE, maxAttempts = 1)
    public void greet(@Observes Greeting greeting) {}
}
