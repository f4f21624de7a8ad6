package io.cdioutbox.servers;

import static io.cdioutbox.servers.harness.Stage.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.cdioutbox.servers.app.configured.Doomed;
import io.cdioutbox.servers.app.small.SayServlet;
import io.cdioutbox.servers.harness.Application;
import io.cdioutbox.servers.harness.Stage;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The {@link Stage} puts a profile and a queue's setting into each server's own configuration. */
class ServerSettingsIT {

    @ParameterizedTest
    @ValueSource(strings = {"war", "ear"})
    void aProfileAndASettingOfTheServerAreHeeded(String kind) throws Exception {
        String name = "staged" + kind;
        var application = new Application(name)
                .web(SayServlet.class)
                .model(Doomed.class.getPackage())
                .setting("retry.initial-delay", "10m")
                .property("%staged.outbox.table-prefix", name + "_profiled_");

        try (var running = Stage.deploy(kind.equals("war") ? application.war() : application.ear())) {
            Stage.post("/" + name + "/say?topic=" + name);
            eventually(() -> assertThat(Stage.column("SELECT attempts FROM " + name + "_profiled_dead_letter"))
                    .containsExactly("1"));
        }
    }
}
