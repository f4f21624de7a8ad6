package io.cdioutbox.servers;

import static io.cdioutbox.servers.harness.Stage.eventually;
import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;

import io.cdioutbox.databases.TcpProxy;
import io.cdioutbox.servers.app.silence.TimeoutServlet;
import io.cdioutbox.servers.app.small.SayServlet;
import io.cdioutbox.servers.harness.Application;
import io.cdioutbox.servers.harness.Stage;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import org.jboss.shrinkwrap.api.asset.StringAsset;
import org.jboss.shrinkwrap.api.spec.WebArchive;
import org.junit.jupiter.api.Test;
import org.postgresql.ds.PGSimpleDataSource;

/** Connections of the server's own pool, which validates none, fall silent. */
class SilenceIT {
    private static final String SURVEY = "WITH RECURSIVE";

    @Test
    void aPollAndACommitThatGetNoAnswerAreRepeated() throws Exception {
        URI database = URI.create(Stage.DATABASE.url().substring("jdbc:".length()));
        try (var network = new TcpProxy(database.getPort());
                var running = Stage.deploy(
                        application(network.port(), database.getPath().substring(1)))) {
            post("say?topic=silence-before");
            eventually(() -> assertThat(Stage.notes("silence-before")).hasSize(1));

            network.silenceAt(SURVEY).get(1, MINUTES);
            // The request after the acknowledgement is the commit.
            var commit = network.silenceAt("RETURNING set_config", "");
            post("say?topic=silence-during");
            commit.get(1, MINUTES);

            network.watchFor(SURVEY).get(1, MINUTES);
            eventually(() -> assertThat(Stage.notes("silence-during")).containsExactly("said"));
            assertThat(network.keepsAClientWaiting()).isFalse();
            assertThat(post("timeout")).isEqualTo("0");
        }
    }

    private static String post(String path) throws Exception {
        var request = HttpRequest.newBuilder(Stage.SERVER.uri("/silence/" + path))
                .version(HttpClient.Version.HTTP_1_1)
                .POST(HttpRequest.BodyPublishers.noBody());
        var response = HttpClient.newHttpClient().send(request.build(), HttpResponse.BodyHandlers.ofString());
        assertThat(response.statusCode()).as(response.body()).isEqualTo(200);
        return response.body();
    }

    private static WebArchive application(int port, String database) {
        var application = new Application("silence")
                .entitiesOn(TimeoutServlet.DATA_SOURCE)
                .setting("lease-duration", "2s")
                .web(SayServlet.class, TimeoutServlet.class);
        if (Stage.NAME.equals("wildfly")) {
            application.libraries(PGSimpleDataSource.class);
        }
        return application.war().setWebXML(new StringAsset("""
                <web-app xmlns="https://jakarta.ee/xml/ns/jakartaee" version="6.0">
                  <data-source>
                    <name>%s</name>
                    <class-name>org.postgresql.ds.PGSimpleDataSource</class-name>
                    <server-name>127.0.0.1</server-name>
                    <port-number>%d</port-number>
                    <database-name>%s</database-name>
                    <user>postgres</user>
                    <password>postgres</password>
                  </data-source>
                </web-app>""".formatted(TimeoutServlet.DATA_SOURCE, port, database)));
    }
}
