package io.cdioutbox.weld;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cdioutbox.Filter;
import io.cdioutbox.Outbox;
import java.time.Instant;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Every call on the outbox sees what its transaction has fired. */
class OwnEventsTest extends WithFiring {

    @BeforeEach
    void startNode() {
        start(manual(Steps.class));
    }

    @Test
    void delayedEventsCanBeSetAsideAtOnce() {
        node.transaction(() -> {
            for (String text : new String[] {"1", "2", "3"}) {
                outbox.event(new Step("k", text)).notBefore(Instant.MAX).fire();
            }
            outbox.waiting(Filter.all().key("k")).setAside();
        });

        assertThat(waiting()).isEmpty();
        assertThat(deadLetters()).hasSize(3);
    }

    @Test
    void aSelectionSeesWhatIsFiredAfterItWasMade() {
        node.transaction(() -> {
            Outbox.Waiting all = outbox.waiting(Filter.all());
            node.fire(new Step("k", "1"), new Step("k", "2"));
            assertThat(all.count()).isEqualTo(2);
            node.fire(new Step("k", "3"));
            assertThat(outbox.statistics().waiting()).isEqualTo(3);
            node.fire(new Step("k", "4"));
        });
        outbox.dispatch();

        assertThat(written()).containsExactly("1", "2", "3", "4");
        assertThat(query("SELECT fired_at FROM outbox_event_id")).isEmpty();
    }

    @Test
    void aReplayedEventFollowsThoseThatWereFiredBefore() {
        node.fire(new Step("k", "replayed"));
        outbox.waiting(Filter.all()).setAside();

        node.transaction(() -> {
            node.fire(new Step("k", "1"), new Step("k", "2"));
            outbox.deadLetters(Filter.all()).replay();
        });
        outbox.dispatch();

        assertThat(written()).containsExactly("1", "2", "replayed");
    }

    @Test
    void anSqlErrorThatIsSwallowedAfterTheEventsWereWrittenFailsTheCommit() {
        assertThatThrownBy(() -> node.transaction(() -> {
                    node.fire(new Step("k", "1"));
                    outbox.statistics();
                    node.bean(Journal.class).swallowSqlError();
                }))
                .hasStackTraceContaining("25P02");

        assertNothingHappened();
    }

    @Test
    void anSqlErrorThatIsSwallowedAfterAResumeFailsTheCommit() {
        outbox.pause(Steps.QUEUE);

        assertThatThrownBy(() -> node.transaction(() -> {
                    outbox.resume(Steps.QUEUE);
                    node.bean(Journal.class).swallowSqlError();
                }))
                .hasStackTraceContaining("25P02");
    }
}
