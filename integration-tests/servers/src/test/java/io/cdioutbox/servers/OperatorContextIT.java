package io.cdioutbox.servers;

import static io.cdioutbox.servers.harness.Stage.SERVER;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.cdioutbox.servers.app.operator.Tenants;
import io.cdioutbox.servers.harness.Application;
import io.cdioutbox.servers.harness.Stage;
import org.junit.jupiter.api.Test;

/** A servlet's request context is each server's own. */
class OperatorContextIT {

    @Test
    void observersOfWhatIsSetAsideSeeItsTenantAndTheRequestKeepsItsOwn() throws Exception {
        try (var running = Stage.deploy(
                        new Application("tenants").web(Tenants.class).war());
                var answer = SERVER.uri("/tenants/tenants").toURL().openStream()) {
            assertThat(new String(answer.readAllBytes(), UTF_8)).isEqualTo("[acme, null, operations]");
        }
    }
}
