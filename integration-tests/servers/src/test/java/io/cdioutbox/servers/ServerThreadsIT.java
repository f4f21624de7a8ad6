package io.cdioutbox.servers;

import static io.cdioutbox.servers.harness.Stage.SERVER;
import static io.cdioutbox.servers.harness.Stage.eventually;
import static io.cdioutbox.servers.harness.Stage.post;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.cdioutbox.servers.app.host.Greeter;
import io.cdioutbox.servers.app.host.Hog;
import io.cdioutbox.servers.app.host.Reluctant;
import io.cdioutbox.servers.app.small.SayServlet;
import io.cdioutbox.servers.harness.Application;
import io.cdioutbox.servers.harness.Stage;
import java.io.IOException;
import java.util.List;
import org.jboss.shrinkwrap.api.asset.StringAsset;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** What the outbox's threads get from the server, and what they can do without. */
class ServerThreadsIT {
    private static Stage.Deployed running;

    @BeforeAll
    static void deploy() throws IOException {
        running = Stage.deploy(new Application("host")
                .web(SayServlet.class, Hog.class, Reluctant.class, Greeter.class)
                .setting("retry.max-delay", "200ms")
                .war()
                .setWebXML(new StringAsset("""
                        <web-app xmlns="https://jakarta.ee/xml/ns/jakartaee" version="6.0">
                          <env-entry>
                            <env-entry-name>java:app/env/greeting</env-entry-name>
                            <env-entry-type>java.lang.String</env-entry-type>
                            <env-entry-value>hello</env-entry-value>
                          </env-entry>
                        </web-app>""")));
    }

    @AfterAll
    static void undeploy() throws IOException {
        running.close();
    }

    @Test
    void aHandlerLooksUpANameOfTheApplication() throws Exception {
        consent("named");
        post("/host/say?topic=named");
        eventually(() -> assertThat(Stage.notes("named-greeting")).containsExactly("hello"));
    }

    @Test
    void longTasksOnTheDefaultSchedulerStopNeitherTheLeaseNorARetry() throws Exception {
        sayWithoutConsent("hogged");
        post("/host/hog");
        try {
            awaitHeartbeats(3);
            consent("hogged");
            eventually(() -> assertThat(Stage.notes("hogged-reluctant")).containsExactly("done"));
        } finally {
            post("/host/let-go");
        }
    }

    @Test
    void aSuspendedWildFlyHandsItsWorkOverInSilenceAndGoesOnWhenResumed() throws Exception {
        assumeTrue(SERVER instanceof WildFly);
        var wildFly = (WildFly) SERVER;
        sayWithoutConsent("suspended");
        int mark = SERVER.log().length();

        wildFly.manage("suspend");
        try {
            eventually(
                    () -> assertThat(lease("terms")).singleElement().asString().doesNotContain("claim"));
            consent("suspended");
            awaitHeartbeats(3);
            assertThat(Stage.notes("suspended-reluctant")).isEmpty();
        } finally {
            wildFly.manage("resume");
        }

        eventually(() -> assertThat(Stage.notes("suspended-reluctant")).containsExactly("done"));
        assertThat(SERVER.log().substring(mark))
                .containsOnlyOnce("The server is suspended")
                .containsOnlyOnce("The server has resumed")
                .doesNotContain("ERROR");
    }

    private static void sayWithoutConsent(String topic) throws Exception {
        post("/host/say?topic=" + topic);
        eventually(() -> assertThat(Stage.column("SELECT queue FROM host_delivery WHERE attempts > 0"))
                .contains("reluctant"));
    }

    private static void consent(String topic) {
        Stage.DATABASE.execute("INSERT INTO note (topic, body) VALUES ('" + topic + "-consent', 'yes')");
    }

    private static void awaitHeartbeats(int beats) {
        for (int beat = 0; beat < beats; beat++) {
            List<String> before = lease("expires_at");
            eventually(() -> assertThat(lease("expires_at")).isNotEmpty().isNotEqualTo(before));
        }
    }

    private static List<String> lease(String column) {
        return Stage.column("SELECT " + column + " FROM host_lease");
    }
}
