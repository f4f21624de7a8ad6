package io.cdioutbox.testing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cdioutbox.AggregateRoot;
import jakarta.persistence.Entity;
import jakarta.persistence.EntityManager;
import jakarta.persistence.GeneratedValue;
import jakarta.persistence.Id;
import org.junit.jupiter.api.Test;

class UnsavedAggregateTest {

    public record TicketClosed(String reason) {}

    public record TicketNumbered(long id) {}

    @Entity(name = "Ticket")
    public static class Ticket extends AggregateRoot {
        private static final long serialVersionUID = 1;

        @Id
        @GeneratedValue
        Long id;

        void close(String reason) {
            raise(new TicketClosed(reason));
        }

        void number() {
            raise((Ticket saved) -> new TicketNumbered(saved.id));
        }
    }

    @Test
    void itsEventsAreSeenWithNoContainer() {
        var ticket = new Ticket();

        ticket.close("solved");

        assertThat(OutboxKit.raisedBy(ticket)).containsExactly(new TicketClosed("solved"));
    }

    @Test
    void itKeepsThemUntilItIsSaved() {
        var ticket = new Ticket();
        ticket.close("solved");
        ticket.close("again");
        var raised = OutboxKit.raisedBy(ticket);

        var application = Application.of(FiredEvents.class).entities(JpaProvider.HIBERNATE, Ticket.class);
        try (var node = OutboxNode.start(application)) {
            node.transaction(() -> node.bean(EntityManager.class).merge(ticket));

            assertThat(node.bean(FiredEvents.class).committed(TicketClosed.class))
                    .hasSize(2)
                    .isEqualTo(raised);
            assertThat(OutboxKit.raisedBy(ticket)).isEmpty();
        }
    }

    @Test
    void aFunctionGetsTheEntityAsItIs() {
        var ticket = new Ticket();
        ticket.number();
        assertThatThrownBy(() -> OutboxKit.raisedBy(ticket)).hasMessageContaining("needs the generated id");

        ticket.id = 7L;

        assertThat(OutboxKit.raisedBy(ticket)).containsExactly(new TicketNumbered(7));
    }

    @Test
    void anotherObjectIsRefused() {
        assertThatThrownBy(() -> OutboxKit.raisedBy("ticket")).hasMessageContaining("extends AggregateRoot");
    }
}
