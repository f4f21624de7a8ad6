package io.cdioutbox.servers;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cdioutbox.servers.harness.Application;
import io.cdioutbox.servers.harness.Stage;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

/** A WildFly that was trimmed too far. */
@EnabledIfSystemProperty(named = "server.name", matches = "wildfly")
class WildFlyIT {
    @Test
    void withoutConcurrencyTheDeploymentFailsWithTheRemedy() throws Exception {
        var pools = List.of(new Pool("jdbc/main", Pool.Kind.JTA, Stage.DATABASE));
        Path home = Path.of(System.getProperty("server.home"));
        try (var trimmed = new WildFly(home, Path.of("target/run/trimmed"), pools).withoutConcurrency()) {
            trimmed.start();
            Path war = Stage.export(new Application("trimmed").war());

            assertThatThrownBy(() -> trimmed.deploy(war))
                    .isInstanceOf(DeploymentRefused.class)
                    .hasMessageContainingAll("The outbox cannot be deployed", "the layer ee-concurrency")
                    .hasMessageNotContaining("Liberty");
        }
    }
}
