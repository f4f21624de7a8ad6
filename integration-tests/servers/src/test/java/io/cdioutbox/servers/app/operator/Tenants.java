package io.cdioutbox.servers.app.operator;

import io.cdioutbox.ContextPropagator;
import io.cdioutbox.DeadLettered;
import io.cdioutbox.Durable;
import io.cdioutbox.Filter;
import io.cdioutbox.Outbox;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.context.RequestScoped;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Inject;
import jakarta.servlet.annotation.WebServlet;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import jakarta.transaction.Transactional;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;

/** One request fires for a tenant and for none, sets both events aside as another tenant, and tells who saw whom. */
@ApplicationScoped
public class Tenants {
    private final List<String> seen = new CopyOnWriteArrayList<>();

    @Inject
    Outbox outbox;

    @Inject
    Current current;

    @Transactional
    public void remind(String tenant) {
        current.set(tenant);
        outbox.event(new Reminder()).notBefore(Instant.now().plusSeconds(3600)).fire();
    }

    public List<String> setAside(String operator) {
        current.set(operator);
        outbox.waiting(Filter.all().queue("reminders")).setAside();
        seen.add(current.get());
        return seen;
    }

    @Durable(queue = "reminders")
    public void send(@Observes Reminder reminder) {}

    public void dead(@Observes DeadLettered letter) {
        if (letter.queue().equals("reminders")) {
            seen.add(current.get());
        }
    }

    public record Reminder() {}

    @RequestScoped
    public static class Current implements ContextPropagator {
        private String tenant;

        public String get() {
            return tenant;
        }

        public void set(String tenant) {
            this.tenant = tenant;
        }

        @Override
        public Map<String, String> capture() {
            return tenant == null ? Map.of() : Map.of("tenant", tenant);
        }

        @Override
        public Restored restore(Map<String, String> headers) {
            tenant = headers.getOrDefault("tenant", tenant);
            return () -> {};
        }
    }

    @WebServlet("/tenants")
    public static class Request extends HttpServlet {
        private static final long serialVersionUID = 1;

        @Inject
        transient Tenants tenants;

        @Override
        protected void doGet(HttpServletRequest request, HttpServletResponse response) throws IOException {
            tenants.remind("acme");
            tenants.remind(null);
            response.getWriter().print(tenants.setAside("operations"));
        }
    }
}
