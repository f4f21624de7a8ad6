package io.cdioutbox.compatibility;

import static org.assertj.core.api.Assertions.assertThat;

import io.cdioutbox.DeadLetter;
import io.cdioutbox.DeadLettered;
import io.cdioutbox.Durable;
import io.cdioutbox.testing.OutboxKit;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Inject;
import java.sql.SQLException;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Nodes of different releases read each other's stored {@link DeadLettered} events, so its JSON must not change. */
class DeadLetteredTest {
    private static final DeadLettered EVENT =
            new DeadLettered("1", "mail", "send", "placed", null, 3, DeadLetter.Reason.SET_ASIDE, null);
    private static final String STORED = """
            {"id":"1","queue":"mail","handler":"send","type":"placed","key":null,"attempts":3,\
            "reason":"SET_ASIDE","exception":null}""";

    @ApplicationScoped
    static class Compensation {
        @Durable
        void compensate(@Observes DeadLettered event) {}
    }

    @RegisterExtension
    OutboxKit kit = OutboxKit.of(Compensation.class);

    @Inject
    DataSource dataSource;

    @Test
    void itIsStoredWithTheMembersAndReasonsOfTheFirstRelease() {
        kit.fire(EVENT);

        var stored = kit.waiting().get(0).event();
        assertThat(stored.type()).isEqualTo("io.cdioutbox.DeadLettered");
        assertThat(stored.version()).isEqualTo(1);
        assertThat(stored.payload()).isEqualTo(STORED);
        assertThat(DeadLetter.Reason.values())
                .extracting(Enum::name)
                .containsExactlyInAnyOrder(
                        "HANDLER_FAILED",
                        "COMMIT_FAILED",
                        "UNKNOWN_TYPE",
                        "TYPE_NOT_OBSERVED",
                        "UNREADABLE_PAYLOAD",
                        "SET_ASIDE");
    }

    @Test
    void aNodeCannotDeliverItWithAMemberFromALaterRelease() throws SQLException {
        assertUndeliverable(STORED.replace("}", ",\"addedLater\":null}"), "addedLater");
    }

    @Test
    void aNodeCannotDeliverItWithAReasonFromALaterRelease() throws SQLException {
        assertUndeliverable(STORED.replace("SET_ASIDE", "EXPIRED"), "reason");
    }

    private void assertUndeliverable(String payload, String member) throws SQLException {
        kit.fire(EVENT);
        try (var connection = dataSource.getConnection();
                var update = connection.prepareStatement("UPDATE outbox_delivery SET payload = ?")) {
            update.setString(1, payload);
            update.executeUpdate();
        }

        assertThat(kit.attemptDelivery()).singleElement().satisfies(failure -> assertThat(failure)
                .hasMessageContaining(member));
        assertThat(kit.waiting()).hasSize(1);
    }
}
