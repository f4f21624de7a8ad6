package io.cdioutbox.servers.app.secured;

import io.cdioutbox.DeadLettered;
import io.cdioutbox.Durable;
import io.cdioutbox.OrderingKey;
import io.cdioutbox.servers.app.model.Notebook;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.context.RequestScoped;
import jakarta.enterprise.context.SessionScoped;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Inject;
import jakarta.servlet.http.HttpServletRequest;
import java.io.Serializable;

/** Handlers with no run-as role. What each finds, or fails with, is noted under the probe's topic. */
@ApplicationScoped
public class PlainHandlers {
    @Inject
    Notebook notebook;

    @Inject
    Ledger ledger;

    @Inject
    Caller caller;

    @Inject
    RequestData request;

    @Inject
    SessionData session;

    @Inject
    HttpServletRequest http;

    public record Probe(@OrderingKey String topic) {}

    @Durable(name = "ledger", maxAttempts = 1)
    void ledger(@Observes Probe probe) {
        ledger.book(probe.topic());
    }

    @Durable(name = "caller", maxAttempts = 1)
    void caller(@Observes Probe probe) {
        notebook.write(probe.topic(), "caller: " + caller.name());
    }

    @Durable(name = "request", maxAttempts = 1)
    void request(@Observes Probe probe) {
        notebook.write(probe.topic(), "request: " + request.get());
    }

    @Durable(name = "session", maxAttempts = 1)
    void session(@Observes Probe probe) {
        notebook.write(probe.topic(), "session: " + session.get());
    }

    @Durable(name = "http", maxAttempts = 1)
    void http(@Observes Probe probe) {
        notebook.write(probe.topic(), "http: " + http.getRemoteUser());
    }

    void failed(@Observes DeadLettered letter) {
        notebook.write(letter.key(), letter.handler() + ": " + letter.exception());
    }

    @RequestScoped
    public static class RequestData {
        private String value = "new";

        public String get() {
            return value;
        }

        public void set(String value) {
            this.value = value;
        }
    }

    @SessionScoped
    public static class SessionData implements Serializable {
        private static final long serialVersionUID = 1;

        public String get() {
            return "active";
        }
    }
}
