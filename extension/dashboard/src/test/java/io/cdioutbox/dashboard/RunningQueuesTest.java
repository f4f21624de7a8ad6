package io.cdioutbox.dashboard;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.cdioutbox.OutboxStatus;
import io.cdioutbox.dashboard.DashboardFixture.Charge;
import io.cdioutbox.dashboard.DashboardFixture.Ping;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;

/** What only a node with its worker on can show. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class RunningQueuesTest {
    @AutoClose
    private final DashboardFixture dashboard =
            new DashboardFixture(application -> application.setting("outbox.worker.enabled", "true"));

    @BeforeAll
    void start() {
        dashboard.reset(DashboardFixture.DEFAULTS);
    }

    @Test
    void countsDeliveriesAndFailedAttempts() {
        dashboard.node.fire(new Ping(1), new Ping(2), new Ping(3));
        dashboard.kill(2);

        await().atMost(Duration.ofMinutes(1)).untilAsserted(() -> {
            OutboxStatus status = dashboard.outbox.status();
            assertThat(status.queue("pings")).extracting("delivered", "failed").containsExactly(3L, 0L);
            assertThat(status.queue("mail")).extracting("delivered", "failed").containsExactly(0L, 2L);
        });
    }

    @Test
    void anEventSaysThatTheBrakeSlowsItsQueue() {
        dashboard.node.fire(IntStream.range(0, 900)
                .mapToObj(n -> new Charge("key " + n, ""))
                .toArray());

        await().atMost(Duration.ofMinutes(1)).untilAsserted(() -> {
            assertThat(dashboard.items("waiting?state=READY&size=1").get(0))
                    .containsEntry("waitsFor", List.of(WaitReason.BRAKED));
            assertThat(dashboard.body("overview").get("queues")).asString().contains("braked=true");
        });
    }
}
