package io.cdioutbox.testing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cdioutbox.Durable;
import io.cdioutbox.Outbox;
import io.cdioutbox.PermanentFailure;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Inject;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What the kit says was cancelled or replaced. */
class NamedEventsTest {

    @RegisterExtension
    final OutboxKit kit = OutboxKit.of(Application.of(Reminders.class).tenants("acme"));

    @Inject
    Outbox outbox;

    public record Reminder(String text) {}

    @ApplicationScoped
    static class Reminders {
        @Durable
        void mail(@Observes Reminder reminder) {
            if (reminder.text().equals("bad")) {
                throw new PermanentFailure("no address");
            }
        }

        @Durable
        void text(@Observes Reminder reminder) {
            mail(reminder);
        }

        @Durable
        void repeat(@Observes Snoozed snoozed, Outbox outbox) {
            outbox.event(new Snoozed(snoozed.times() + 1))
                    .delay(Duration.ofMinutes(9))
                    .replacing("alarm")
                    .fire();
        }
    }

    public record Snoozed(int times) {}

    @Test
    void eachRemovedEventIsListedOnceAndLeavesNothingToDeliver() {
        var same = new Reminder("same");
        remind(new Reminder("first"), 1);
        kit.transaction(() -> {
            remind(same, 1);
            remind(same, 1);
            remind(new Reminder("last"), 1);
            remind(new Reminder("other"), 2);
            outbox.cancel(Reminder.class, 2);
        });
        outbox.cancel(Reminder.class, 1);

        assertThat(kit.replaced(Reminder.class)).extracting(Reminder::text).containsExactly("first", "same", "same");
        assertThat(kit.cancelled(Reminder.class)).extracting(Reminder::text).containsExactly("last", "other");
        kit.assertReplaced(same);
        kit.assertAllDelivered();
        assertThatThrownBy(() -> kit.assertCancelled(same))
                .hasMessageContainingAll(
                        "Expected Reminder[text=same] to be cancelled.",
                        "Cancelled:\n  Reminder[text=last]",
                        "Replaced:\n  Reminder[text=first]");
        assertThatThrownBy(() -> kit.assertReplaced(new Reminder("last"))).isInstanceOf(AssertionError.class);
    }

    @Test
    void aRollbackOrAnotherTenantRemovesNothing() {
        remind(new Reminder("kept"), 1);

        assertThatThrownBy(() -> kit.transaction(() -> {
                    remind(new Reminder("undone"), 1);
                    outbox.cancel(Reminder.class, 1);
                    throw new IllegalStateException("changed my mind");
                }))
                .hasMessage("changed my mind");
        kit.asTenant("acme", () -> {
            remind(new Reminder("acme's"), 1);
            outbox.cancel(Reminder.class, 1);
        });

        assertThat(kit.replaced(Reminder.class)).isEmpty();
        assertThat(kit.cancelled(Reminder.class)).containsExactly(new Reminder("acme's"));
        outbox.cancel(Reminder.class, 1);
        kit.assertCancelled(new Reminder("kept"));
    }

    @Test
    void whatWasDeliveredOrIsADeadLetterWasNotRemoved() {
        remind(new Reminder("good"), 1);
        remind(new Reminder("bad"), 2);
        kit.transaction(() -> outbox.event(new Snoozed(0)).replacing("alarm").fire());
        kit.advanceToNextDue();
        assertThat(kit.attemptDelivery()).hasSize(2);

        remind(new Reminder("next"), 1);
        outbox.cancel(Reminder.class, 2);
        outbox.cancel(Snoozed.class, "alarm");

        assertThat(kit.replaced(Object.class)).isEmpty();
        assertThat(kit.cancelled(Object.class)).containsExactly(new Snoozed(1));
    }

    private void remind(Reminder reminder, int name) {
        kit.transaction(() ->
                outbox.event(reminder).delay(Duration.ofDays(1)).replacing(name).fire());
    }
}
