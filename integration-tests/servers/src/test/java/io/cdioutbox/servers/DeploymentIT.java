package io.cdioutbox.servers;

import static io.cdioutbox.servers.harness.Stage.SERVER;
import static io.cdioutbox.servers.harness.Stage.assertRefused;
import static io.cdioutbox.servers.harness.Stage.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.cdioutbox.servers.app.early.Impatient;
import io.cdioutbox.servers.app.model.Notebook;
import io.cdioutbox.servers.app.small.Echo;
import io.cdioutbox.servers.app.small.Lingerer;
import io.cdioutbox.servers.app.small.Misdeclared;
import io.cdioutbox.servers.app.small.SayServlet;
import io.cdioutbox.servers.app.undiscovered.Deliberate;
import io.cdioutbox.servers.harness.Application;
import io.cdioutbox.servers.harness.Stage;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jboss.shrinkwrap.api.ShrinkWrap;
import org.jboss.shrinkwrap.api.asset.StringAsset;
import org.jboss.shrinkwrap.api.spec.EnterpriseArchive;
import org.jboss.shrinkwrap.api.spec.JavaArchive;
import org.jboss.shrinkwrap.api.spec.WebArchive;
import org.junit.jupiter.api.Test;

/** Applications that come and go, seen from outside the server. */
class DeploymentIT {
    private final HttpClient http =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    @Test
    void aMisdeclaredHandlerAndABadSettingFailTheDeploymentTogether() {
        var war = new Application("bad")
                .web(Misdeclared.class)
                .setting("concurency", "2")
                .war();
        assertRefused(war, "Misdeclared#on", "REQUIRES_NEW", "outbox.concurrency");
    }

    @Test
    void classesThatAreLeftOutOnPurposeNeitherRunNorFailTheDeployment() throws Exception {
        var library = ShrinkWrap.create(JavaArchive.class, "deliberate.jar")
                .addClass(Deliberate.class)
                .addAsManifestResource(
                        new StringAsset("""
                        <beans xmlns="https://jakarta.ee/xml/ns/jakartaee" version="4.0" bean-discovery-mode="annotated">
                          <scan><exclude name="%s"/></scan>
                        </beans>""".formatted(Deliberate.Excluded.class.getName())), "beans.xml");
        try (var running = Stage.deploy(small("deliberate").war().addAsLibrary(library))) {
            say("deliberate", "deliberate");
            eventually(() -> assertThat(Stage.column("SELECT count(*) FROM deliberate_delivery"))
                    .containsExactly("0"));
            assertThat(Stage.notes("deliberate-heard")).containsExactly("Special");
        }
    }

    @Test
    void aNonJtaDataSourceFailsTheDeployment() {
        var war = new Application("plain").setting("datasource", "jdbc/plain").war();
        assertRefused(war, "does not take part in JTA");
    }

    @Test
    void aDataSourceThatDoesNotExistFailsTheDeployment() {
        var war =
                new Application("missing").setting("datasource", "jdbc/missing").war();
        assertRefused(war, "jdbc/missing");
    }

    @Test
    void eightWorkersShareAPoolOfTwo() throws Exception {
        try (var running = Stage.deploy(small("small").entitiesOn("jdbc/small").war())) {
            for (int round = 0; round < 3; round++) {
                say("small", IntStream.range(0, 100).mapToObj(i -> "small" + i).toArray(String[]::new));
            }
            eventually(() -> assertThat(Stage.column("SELECT count(*) FROM note WHERE topic LIKE 'small%'"))
                    .containsExactly("300"));
        }
    }

    @Test
    void aCommitWakesAnotherNodeThatHardlyPolls() throws Exception {
        var sender = small("sender").setting("table-prefix", "woken_").setting("worker.enabled", "false");
        var worker = small("worker").setting("table-prefix", "woken_").setting("poll-interval", "1h");
        try (var working = Stage.deploy(worker.war());
                var sending = Stage.deploy(sender.war())) {
            eventually(() -> assertThat(Stage.column("SELECT pid FROM pg_stat_activity WHERE query LIKE 'LISTEN%'"))
                    .isNotEmpty());
            for (String topic : List.of("woken", "woken-again")) {
                say("sender", topic);
                eventually(() -> assertThat(Stage.notes(topic)).containsExactly("said"));
            }
        }
    }

    /** Payara tells only beans in {@code WEB-INF/classes} that their WAR has started, so this one has none there. */
    @Test
    void theJarWorksInsideOneWarOfAnEar() throws Exception {
        var beans = ShrinkWrap.create(JavaArchive.class, "beans.jar").addClass(Notebook.class);
        var war = small("inner").war().deleteClass(Notebook.class).addAsLibrary(beans);
        try (var running = Stage.deploy(ear("alone", war))) {
            say("inner", "inner");
            eventually(() -> assertThat(Stage.notes("inner")).containsExactly("said"));
        }
    }

    @Test
    void theJarWorksInsideEachOfTwoWarsOfAnEar() throws Exception {
        var ear =
                ear("twins", small("left").war(), small("right").web(Echo.class).war());
        try (var running = Stage.deploy(ear)) {
            for (String war : List.of("left", "right")) {
                say(war, war);
                eventually(() -> assertThat(Stage.notes(war)).containsExactly("said"));
            }
            eventually(() -> assertThat(Stage.notes("right-echo")).containsExactly("attempt 1"));
            assertThat(Stage.notes("left-echo")).isEmpty();
        }
    }

    @Test
    void anEarWithAllItsBeansInLibDeliversWhatItsStartUpFiresAndDispatches() throws Exception {
        try (var running =
                Stage.deploy(small("early").model(Impatient.class.getPackage()).ear())) {
            eventually(() -> assertThat(Stage.notes("impatient")).contains("said"));
            eventually(() -> assertThat(Stage.notes("tally")).contains("dispatched"));
            assertThat(SERVER.log().contains("Impatient was told: dispatch was called while the EAR is starting"))
                    .isEqualTo(Stage.NAME.equals("payara"));
        }
    }

    @Test
    void aSettingInAWarThatTheEarsOutboxWouldNotReadFailsTheDeployment() {
        var ear = small("misplaced").web(Echo.class).ear();
        ear.getAsType(WebArchive.class, "misplaced.war")
                .addAsResource(
                        new StringAsset("outbox.history.enabled=true"), "META-INF/microprofile-config.properties");
        assertRefused(ear, "outbox.history.enabled in", "a jar in lib");
    }

    @Test
    void anEarUsesTheServersDefaultDataSourceOrIsToldToNameOne() throws Exception {
        var ear = small("nameless")
                .entitiesOn("")
                .setting("worker.enabled", "false")
                .ear();
        if (Stage.NAME.equals("wildfly")) {
            assertRefused(ear, "java:comp/DefaultDataSource", "global names");
            return;
        }
        try (var running = Stage.deploy(ear)) {
            say("nameless", "nameless");
            assertThat(Stage.column("SELECT count(*) FROM nameless_delivery")).containsExactly("1");
        }
    }

    @Test
    void anUndeploymentInMidHandlerRollsBackAndSpendsNoAttempt() throws Exception {
        var war = small("slow").web(Lingerer.class).war();
        try (var running = Stage.deploy(war)) {
            say("slow", "linger");
            eventually(() -> assertThat(SERVER.log()).contains("Lingering on linger"));
        }
        assertThat(Stage.notes("linger-slow")).isEmpty();
        try (var running = Stage.deploy(war)) {
            eventually(() -> assertThat(Stage.notes("linger-slow")).containsExactly("attempt 1"));
        }
    }

    /** The other servers take several seconds for each deployment, and hold class loaders for reasons of their own. */
    @Test
    void redeploymentsPileUpNoThreadQueryOrClassLoader() throws Exception {
        boolean wildFly = Stage.NAME.equals("wildfly");
        var war = small("again").war();
        for (int i = 1; i <= (wildFly ? 20 : 2); i++) {
            int expected = i;
            try (var running = Stage.deploy(war)) {
                say("again", "again");
                eventually(() -> assertThat(Stage.notes("again")).hasSize(expected));
            }
        }
        eventually(() -> assertThat(SERVER.diagnose("Thread.print"))
                .contains("Reference Handler")
                .doesNotContain("io.cdioutbox"));
        assertThat(
                        Stage.column(
                                "SELECT query FROM pg_stat_activity WHERE backend_type = 'client backend' AND state <> 'idle' AND pid <> pg_backend_pid()"))
                .isEmpty();
        if (wildFly) {
            // A leak would keep a class loader for each deployment. A few stay that the outbox does not hold: an
            // idle thread of Undertow keeps its last request, and JDK 17 the last record whose equals it linked, in the
            // asTypeCache of ObjectMethods.OBJECT_EQ.
            eventually(() -> assertThat(SERVER.diagnose("GC.class_histogram")
                            .lines()
                            .filter(line -> line.contains("io.cdioutbox.") && line.contains("$Witness")))
                    .hasSizeLessThanOrEqualTo(5));
        }
    }

    private static EnterpriseArchive ear(String name, WebArchive... wars) {
        var ear = ShrinkWrap.create(EnterpriseArchive.class, name + ".ear");
        Stream.of(wars).forEach(ear::addAsModule);
        return ear;
    }

    private static Application small(String name) {
        return new Application(name).web(SayServlet.class);
    }

    private void say(String application, String... topics) throws Exception {
        URI uri = SERVER.uri("/" + application + "/say?topic=" + String.join("&topic=", topics));
        var response = http.send(
                HttpRequest.newBuilder(uri)
                        .POST(HttpRequest.BodyPublishers.noBody())
                        .build(),
                HttpResponse.BodyHandlers.ofString());
        assertThat(response.statusCode()).as(response.body()).isEqualTo(200);
    }
}
