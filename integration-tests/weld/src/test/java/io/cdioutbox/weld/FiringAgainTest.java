package io.cdioutbox.weld;

import static org.assertj.core.api.Assertions.assertThat;

import io.cdioutbox.Delivery;
import io.cdioutbox.Durable;
import io.cdioutbox.EventId;
import io.cdioutbox.OrderingKey;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Event;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.inject.literal.NamedLiteral;
import jakarta.inject.Named;
import java.time.Instant;
import org.junit.jupiter.api.Test;

/** An observer that fires the very object that it got inherits none of the options that it came with. */
class FiringAgainTest extends OnPostgres {

    public record Parcel(@OrderingKey String key, @EventId String id) {}

    @ApplicationScoped
    static class Echo {
        private boolean echoed;

        @Durable
        void handle(@Observes Parcel parcel, Delivery delivery, Journal journal) {
            journal.callOut(delivery.key());
        }

        void echo(@Observes Parcel parcel, Event<Parcel> parcels) {
            if (!echoed) {
                echoed = true;
                parcels.fire(parcel);
            }
        }
    }

    @ApplicationScoped
    static class Router {
        @Durable
        void handle(@Observes @Named("out") Parcel parcel, Delivery delivery, Journal journal) {
            journal.callOut(delivery.key());
        }

        void route(@Observes @Named("in") Parcel parcel, Event<Parcel> parcels) {
            parcels.select(NamedLiteral.of("out")).fire(parcel);
        }
    }

    @Test
    void theSecondFiringHasItsOwnKeyAndNoDelay() {
        start(manual(Echo.class));

        node.transaction(() -> outbox.event(new Parcel("own", null))
                .key("given")
                .notBefore(Instant.MAX)
                .fire());
        outbox.dispatch();

        assertThat(script.calls()).containsExactly("own");
        assertThat(query("SELECT event_key FROM outbox_delivery")).containsExactly("given");
    }

    @Test
    void theSecondFiringIsADuplicateOfTheFirst() {
        start(manual(Echo.class));

        node.transaction(() -> outbox.event(new Parcel("own", "id")).fire());
        outbox.dispatch();

        assertThat(script.calls()).containsExactly("own");
    }

    @Test
    void optionsThatNoHandlerTookAreNotPassedOn() {
        start(manual(Router.class));

        node.transaction(() -> outbox.event(new Parcel("own", null))
                .qualifiers(NamedLiteral.of("in"))
                .key("given")
                .notBefore(Instant.MAX)
                .fire());
        outbox.dispatch();

        assertThat(script.calls()).containsExactly("own");
    }
}
