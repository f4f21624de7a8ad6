package io.cdioutbox.weld;

import static org.assertj.core.api.Assertions.assertThat;

import io.cdioutbox.Durable;
import io.cdioutbox.Filter;
import io.cdioutbox.Ordering;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Inject;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** The recipe "Urgent and bulk work" of docs/handlers.md is here. */
class UrgentWorkTest extends OnPostgres {

    private static final int NEWSLETTERS = 1_000;

    record PasswordReset(String address) {}

    record Newsletter(String address) {}

    interface Mailer {
        void send(String address, String template);
    }

    @ApplicationScoped
    static class Mail {
        @Inject
        Mailer mailer;

        @Durable(queue = "urgent-mail", ordering = Ordering.NONE, transactional = false)
        void sendReset(@Observes PasswordReset event) {
            mailer.send(event.address(), "password-reset");
        }

        @Durable(queue = "bulk-mail", ordering = Ordering.NONE, transactional = false, concurrency = 2)
        void sendNewsletter(@Observes Newsletter event) {
            mailer.send(event.address(), "newsletter");
        }
    }

    @Test
    void anUrgentEventIsDeliveredWhileTheBulkBacklogWaits() {
        Mailer mailer = (address, template) -> {
            script.called(template);
            script.act(template);
        };
        var slowMailServer = script.gate();
        script.on("newsletter", slowMailServer::pass);
        start(working(Mail.class).bean(Mailer.class, mailer));
        node.fire(IntStream.range(0, NEWSLETTERS)
                .mapToObj(n -> new Newsletter("reader" + n + "@example.com"))
                .toArray());
        await().until(() -> script.calls("newsletter") >= 2);

        node.fire(new PasswordReset("ada@example.com"));

        await().until(() -> outbox.waiting(Filter.all()).count() == NEWSLETTERS);
        assertThat(script.calls()).containsExactly("newsletter", "newsletter", "password-reset");

        slowMailServer.open();
        await().until(() -> outbox.waiting(Filter.all()).count() == 0);
        assertThat(script.calls("newsletter")).isEqualTo(NEWSLETTERS);
    }
}
