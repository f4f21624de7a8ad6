package io.cdioutbox.servers;

import static io.cdioutbox.servers.harness.Stage.BILLING;
import static io.cdioutbox.servers.harness.Stage.OPERATOR;
import static io.cdioutbox.servers.harness.Stage.SERVER;
import static io.cdioutbox.servers.harness.Stage.eventually;
import static io.cdioutbox.servers.harness.Stage.notes;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.cdioutbox.servers.app.secured.Invoicing;
import io.cdioutbox.servers.harness.Application;
import io.cdioutbox.servers.harness.Stage;
import java.io.Closeable;
import java.io.IOException;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import org.jboss.shrinkwrap.api.asset.StringAsset;
import org.jboss.shrinkwrap.api.spec.WebArchive;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** What {@code docs/security.md} says of a handler's caller. Each server's set-up is taken from that page. */
class SecurityIT {
    private static final Path PAGE = Path.of("../../docs/security.md");
    private static final String ANONYMOUS =
            switch (Stage.NAME) {
                case "wildfly" -> "anonymous";
                case "payara" -> "ANONYMOUS";
                default -> "UNAUTHENTICATED";
            };
    private static final HttpClient HTTP =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    private static Closeable security;
    private static Closeable running;

    @BeforeAll
    static void deploy() throws IOException {
        WebArchive war = new Application("shop")
                .war()
                .addPackage(Invoicing.class.getPackage())
                .setWebXML(DashboardApplication.BASIC_LOGIN);
        if (SERVER instanceof Payara) {
            war.addAsWebInfResource(new StringAsset(example("<glassfish-ejb-jar>")), "glassfish-ejb-jar.xml");
        }
        security = SERVER.enableSecurity();
        running = SERVER instanceof Liberty liberty
                ? liberty.deploy(Stage.export(war), example("<application "))
                : Stage.deploy(war)::close;
    }

    @AfterAll
    static void undeploy() throws IOException {
        try (Closeable last = security) {
            running.close();
        }
    }

    @Test
    void aHandlerHasNeitherTheRoleNorTheRequestOfTheUserWhoFired() throws Exception {
        post(BILLING, "book", "by-the-user");
        assertThat(notes("by-the-user")).containsExactly(BILLING.name());

        post(BILLING, "probe", "by-handlers");

        eventually(() -> assertThat(notes("by-handlers"))
                .containsExactlyInAnyOrder(
                        "ledger: jakarta.ejb.EJBAccessException",
                        "caller: " + ANONYMOUS,
                        "request: new",
                        "session: org.jboss.weld.contexts.ContextNotActiveException",
                        "http: org.jboss.weld.exceptions.IllegalStateException"));
    }

    @Test
    void aHandlerWithARunAsRoleMayCallWhatTheUserMayNot() throws Exception {
        post(OPERATOR, "order", "run-as");

        String caller = SERVER instanceof WildFly ? ANONYMOUS : BILLING.name();
        eventually(() -> assertThat(notes("run-as")).containsExactly(caller));
    }

    @Test
    void thePageShowsTheHandlerThatIsTested() throws IOException {
        assertThat(Path.of("src/test/java", Invoicing.class.getName().replace('.', '/') + ".java"))
                .content()
                .endsWith(example("@Stateless\n@RunAs"));
    }

    /** The page's code block that begins with this text. */
    private static String example(String start) throws IOException {
        String page = Files.readString(PAGE);
        assertThat(page).contains("\n" + start);
        int from = page.indexOf("\n" + start) + 1;
        return page.substring(from, page.indexOf("```", from));
    }

    private static void post(User user, String action, String topic) throws Exception {
        byte[] login = (user.name() + ":" + user.password()).getBytes(UTF_8);
        var request = HttpRequest.newBuilder(SERVER.uri("/shop/" + action + "?" + topic))
                .header("Authorization", "Basic " + Base64.getEncoder().encodeToString(login))
                .POST(HttpRequest.BodyPublishers.noBody());
        var response = HTTP.send(request.build(), BodyHandlers.ofString());
        assertThat(response.statusCode()).as(response.body()).isEqualTo(200);
    }
}
