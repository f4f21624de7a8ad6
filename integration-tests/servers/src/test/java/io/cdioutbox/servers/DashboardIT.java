package io.cdioutbox.servers;

import static io.cdioutbox.servers.harness.Stage.OPERATOR;
import static io.cdioutbox.servers.harness.Stage.SERVER;
import static io.cdioutbox.servers.harness.Stage.VISITOR;
import static io.cdioutbox.servers.harness.Stage.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.cdioutbox.servers.app.dashboard.Auditor;
import io.cdioutbox.servers.app.dashboard.Trouble;
import io.cdioutbox.servers.harness.Application;
import io.cdioutbox.servers.harness.Stage;
import java.io.Closeable;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.Base64;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The dashboard as an HTTP client meets it. */
class DashboardIT {
    private static final List<String> CALLS = List.of(
            "GET ",
            "GET /",
            "GET /main.js",
            "GET /nothing",
            "GET /api/overview",
            "GET /api/dead-letters",
            "POST /api/dead-letters/discard?all=true",
            "PUT /");
    private static final HttpClient HTTP =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    @Test
    void isClosedAndSaysWhatToSetUpWhereThereIsNoLogin() throws Exception {
        try (var running = Stage.deploy(DashboardApplication.withoutLogin(new Application("open")))) {
            for (String call : CALLS) {
                var response = send("open", null, call, "X-Requested-By", "test");
                assertThat(response.statusCode()).as(call).isIn(401, 403);
                assertThat(response.body()).as(call).contains("outbox-admin", "login-config");
            }
        }
    }

    @ParameterizedTest
    @CsvSource({"deskwar, show-payloads, read-only", "desklib, read-only, show-payloads"})
    void inAnEarTakesSettingsFromTheLibAndFromItsWar(String name, String inLib, String inWar) throws Exception {
        var application = new Application(name).setting("dashboard." + inLib, "true");
        var ear = DashboardApplication.inEar(application, name, "outbox.dashboard." + inWar + "=true");

        try (var security = SERVER.enableSecurity();
                var running = Stage.deploy(ear)) {
            var response = send(name, OPERATOR, "POST /api/queue/pause?queue=mail", "X-Requested-By", "test");

            assertThat(response.body()).contains("This dashboard is read-only");
        }
    }

    @Nested
    @TestInstance(TestInstance.Lifecycle.PER_CLASS)
    class WithALogin {
        private Closeable security;
        private Stage.Deployed running;

        @BeforeAll
        void deploy() throws Exception {
            security = SERVER.enableSecurity();
            running = Stage.deploy(DashboardApplication.withLogin(new Application("desk").web(Auditor.class)));
        }

        @AfterAll
        void undeploy() throws Exception {
            try (Closeable last = security) {
                running.close();
            }
        }

        @Test
        void asksTheAnonymousToSignIn() throws Exception {
            for (String call : CALLS) {
                var response = send("desk", null, call, "X-Requested-By", "test");
                assertThat(response.statusCode()).as(call).isEqualTo(401);
                assertThat(response.headers().firstValue("WWW-Authenticate")).isPresent();
                assertThat(response.body()).as(call).contains("outbox-admin");
            }
        }

        @Test
        void refusesAWrongPassword() throws Exception {
            var response = send("desk", new User(OPERATOR.name(), "wrong", ""), "GET /api/overview");
            assertThat(response.statusCode()).isEqualTo(401);
        }

        @Test
        void refusesAUserWithoutTheRole() throws Exception {
            for (String call : CALLS) {
                var response = send("desk", VISITOR, call, "X-Requested-By", "test");
                assertThat(response.statusCode()).as(call).isEqualTo(403);
                assertThat(response.body()).as(call).contains("lacks the role outbox-admin");
            }
        }

        @Test
        void answersABrowserWithAPageAndTheApiWithJson() throws Exception {
            assertThat(send("desk", VISITOR, "GET /", "Accept", "text/html").body())
                    .contains("<h1>You may not see the dashboard</h1>", "lacks the role outbox-admin");
            assertThat(send("desk", null, "GET /", "Accept", "text/html").body())
                    .contains("<h1>Sign in", "&#60;login-config&#62;");
            assertThat(send("desk", VISITOR, "GET /api/overview", "Accept", "text/html")
                            .body())
                    .startsWith("{\"error\"");
        }

        @Test
        void refusesAFormAndAScriptFromAnotherSite() throws Exception {
            String pause = "POST /api/queue/pause?queue=mail";
            assertThat(List.of(
                            operate(pause, "Content-Type", "application/x-www-form-urlencoded"),
                            operate(pause, "X-Requested-By", "test", "Sec-Fetch-Site", "same-site"),
                            operate(pause, "X-Requested-By", "test", "Origin", "http://elsewhere.invalid"),
                            operate("GET /api/overview", "Sec-Fetch-Site", "cross-site")))
                    .extracting(HttpResponse::statusCode)
                    .containsOnly(403);
            assertThat(operate("GET /api/overview").body()).contains("mail").doesNotContain("\"paused\":true");
        }

        @Test
        void servesThePageUnframedUncachedAndUnderAStrictPolicy() throws Exception {
            var page = operate("GET /");

            assertThat(page.body()).contains("<title>Outbox</title>");
            assertThat(page.headers().firstValue("Content-Security-Policy").orElseThrow())
                    .contains("default-src 'none'", "frame-ancestors 'none'")
                    .doesNotContain("unsafe");
            assertThat(page.headers().firstValue("Cache-Control").orElseThrow()).contains("no-store");
            assertThat(operate("GET ").headers().firstValue("Location").orElseThrow())
                    .endsWith("outbox/");
            assertThat(operate("GET /DashboardServlet.class").statusCode()).isEqualTo(404);
        }

        @Test
        void findsABlockedLaneByItsKeyAndHidesItsPayload() {
            String call = "GET /api/blocked-lanes?key=" + URLEncoder.encode(Trouble.MARKUP, UTF_8);
            eventually(() -> assertThat(operate(call).body())
                    .contains("\"behind\":" + Trouble.BEHIND, "á")
                    .doesNotContain("secret"));
        }

        @Test
        void changesManyInTheBackgroundAndAuditsItDurably() throws Exception {
            eventually(() -> assertThat(operate("GET /api/dead-letters/count").body())
                    .isEqualTo("{\"count\":" + Trouble.LETTERS + "}"));

            var accepted = operate("POST /api/dead-letters/discard?queue=mail", "X-Requested-By", "test");

            assertThat(accepted.statusCode()).as(accepted.body()).isEqualTo(202);
            eventually(() ->
                    assertThat(Stage.notes("audit")).containsExactly(OPERATOR.name() + " DISCARD " + Trouble.LETTERS));
        }

        private HttpResponse<String> operate(String call, String... headers) throws Exception {
            return send("desk", OPERATOR, call, headers);
        }
    }

    private static HttpResponse<String> send(String application, User user, String call, String... headers)
            throws Exception {
        String[] methodAndPath = call.split(" ", 2);
        var request = HttpRequest.newBuilder(SERVER.uri("/" + application + "/outbox" + methodAndPath[1]))
                .method(methodAndPath[0], HttpRequest.BodyPublishers.noBody());
        if (headers.length > 0) {
            request.headers(headers);
        }
        if (user != null) {
            byte[] login = (user.name() + ":" + user.password()).getBytes(UTF_8);
            request.header("Authorization", "Basic " + Base64.getEncoder().encodeToString(login));
        }
        return HTTP.send(request.build(), HttpResponse.BodyHandlers.ofString());
    }
}
