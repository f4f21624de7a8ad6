package io.cdioutbox.testing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cdioutbox.Durable;
import io.cdioutbox.Outbox;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Inject;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Rates on the kit's clock. */
class RateTest {

    @RegisterExtension
    final OutboxKit kit =
            OutboxKit.of(Application.of(Partner.class, Thirds.class).tenants("acme"));

    @Inject
    Outbox outbox;

    public record Quote(int number) {}

    public record Third(int number) {}

    @ApplicationScoped
    static class Partner {
        @Durable(rate = "6/m")
        void request(@Observes Quote quote) {}
    }

    @ApplicationScoped
    static class Thirds {
        @Durable(rate = "3/s")
        void on(@Observes Third third) {}
    }

    @Test
    void aRateWaitsForTheClock() {
        kit.fire(new Quote(1), new Quote(2), new Quote(3));
        assertThat(kit.deliver()).isEqualTo(1);

        kit.advance(Duration.ofSeconds(9));
        assertThat(kit.deliver()).isZero();

        kit.advanceToNextDue();
        assertThat(kit.deliver()).isEqualTo(1);
    }

    @Test
    void theNextTurnIsSharedByTenantsAndNeedNotBeAWholeMillisecond() {
        var begun = kit.now();
        kit.fire(new Third(1), new Third(2));
        kit.asTenant("acme", () -> kit.fire(new Third(3), new Third(4)));

        assertThat(kit.deliver()).isEqualTo(1);
        for (int turn = 0; turn < 3; turn++) {
            kit.advanceToNextDue();
            assertThat(kit.deliver()).isEqualTo(1);
        }

        assertThat(Duration.between(begun, kit.now())).hasMillis(3 * 334);
        kit.assertAllDelivered();
        assertThatThrownBy(kit::advanceToNextDue).isInstanceOf(AssertionError.class);
    }

    @Test
    void anEventIsDueAfterBothItsDelayAndItsTurn() {
        var begun = kit.now();
        kit.fire(new Quote(1));
        kit.transaction(() -> {
            outbox.event(new Quote(2)).delay(Duration.ofSeconds(1)).fire();
            outbox.event(new Quote(3)).delay(Duration.ofHours(1)).fire();
        });
        kit.deliver();

        kit.advanceToNextDue();
        assertThat(kit.now()).isEqualTo(begun.plusSeconds(10));
        assertThat(kit.deliver()).isEqualTo(1);

        kit.advanceToNextDue();
        assertThat(kit.now()).isEqualTo(begun.plusSeconds(3600));
        assertThat(kit.deliver()).isEqualTo(1);
    }

    @Test
    void aRepeatedDeliveryNeedsATurnToo() {
        kit.fire(new Quote(1));

        assertThat(kit.deliverTwice()).isEqualTo(1);
        assertThat(kit.waiting()).hasSize(1);

        kit.advanceToNextDue();
        assertThat(kit.deliver()).isEqualTo(1);
    }
}
