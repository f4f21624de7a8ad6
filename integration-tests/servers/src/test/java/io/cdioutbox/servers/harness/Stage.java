package io.cdioutbox.servers.harness;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import io.cdioutbox.databases.DatabaseServer;
import io.cdioutbox.databases.Databases;
import io.cdioutbox.databases.TestDatabase;
import io.cdioutbox.servers.DeploymentRefused;
import io.cdioutbox.servers.GlassFish;
import io.cdioutbox.servers.Liberty;
import io.cdioutbox.servers.PayaraMicro;
import io.cdioutbox.servers.PayaraServer;
import io.cdioutbox.servers.Pool;
import io.cdioutbox.servers.Server;
import io.cdioutbox.servers.User;
import io.cdioutbox.servers.WildFly;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.assertj.core.api.AbstractThrowableAssert;
import org.awaitility.core.ThrowingRunnable;
import org.jboss.shrinkwrap.api.Archive;
import org.jboss.shrinkwrap.api.ShrinkWrap;
import org.jboss.shrinkwrap.api.asset.EmptyAsset;
import org.jboss.shrinkwrap.api.exporter.ZipExporter;
import org.jboss.shrinkwrap.api.spec.WebArchive;

/**
 * The server under test and its PostgreSQL, started at first use and stopped when the JVM ends. All applications share
 * one database, so each needs a table prefix of its own. The server's log is {@code target/run/<server>/console.log}.
 */
public final class Stage {
    public static final String NAME = System.getProperty("server.name");

    private static final boolean EE_11 = Boolean.getBoolean("server.ee11");

    /** Whether the server takes no EAR and has no message broker. */
    public static final boolean WEB_ONLY = EE_11 && NAME.equals("payara");

    public static final User OPERATOR = User.of("operator", "outbox-admin");
    public static final User VISITOR = User.of("visitor", "customers");
    public static final User BILLING = User.of("billing-service", "billing");

    private static final HttpClient HTTP =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    private static final DatabaseServer POSTGRES =
            Boolean.getBoolean("measuring") ? Databases.durablePostgres() : Databases.postgres();
    public static final TestDatabase DATABASE = POSTGRES.create();
    public static final Server SERVER = boot(List.of(
            new Pool("jdbc/main", Pool.Kind.JTA, DATABASE),
            new Pool("jdbc/other", Pool.Kind.JTA, DATABASE),
            new Pool("jdbc/small", Pool.Kind.JTA, DATABASE, 2),
            new Pool("jdbc/xa", Pool.Kind.XA, DATABASE),
            new Pool("jdbc/billing", Pool.Kind.JTA, inMemory("billing")),
            new Pool("jdbc/tenant-acme", Pool.Kind.XA, POSTGRES.create()),
            new Pool("jdbc/tenant-globex", Pool.Kind.JTA, inMemory("globex")),
            new Pool("jdbc/tenant-wrapped", Pool.Kind.JTA, inMemory("wrapped")),
            new Pool("jdbc/plain", Pool.Kind.NON_JTA, DATABASE)));

    private Stage() {}

    /** Deploys an application until the result is closed. */
    public static Deployed deploy(Archive<?> archive) throws IOException {
        assumeKindIsTaken(archive);
        SERVER.deploy(export(archive));
        return () -> SERVER.undeploy(archive.getName());
    }

    /** Asserts that the server will not start an application, and says each of these things. */
    public static AbstractThrowableAssert<?, ?> assertRefused(Archive<?> archive, String... explanation) {
        assumeKindIsTaken(archive);
        return assertThatThrownBy(() -> deploy(archive).close())
                .isInstanceOf(DeploymentRefused.class)
                .hasMessageContainingAll(explanation);
    }

    /** Waits until an assertion holds, for as many seconds as {@code -Dpatience} says. */
    public static void eventually(ThrowingRunnable assertion) {
        await().atMost(Duration.ofSeconds(Long.getLong("patience", 60))).untilAsserted(assertion);
    }

    /** Posts to a path of the server, and asserts that it succeeds. */
    public static void post(String path) throws IOException, InterruptedException {
        var response = HTTP.send(
                HttpRequest.newBuilder(SERVER.uri(path))
                        .POST(BodyPublishers.noBody())
                        .build(),
                BodyHandlers.ofString());
        assertThat(response.statusCode()).as(response.body()).isEqualTo(200);
    }

    /** The committed notes of a topic, oldest first. */
    public static List<String> notes(String topic) {
        return column("SELECT body FROM note WHERE topic = '" + topic + "' ORDER BY id");
    }

    /** The first column of a query's result. */
    public static List<String> column(String sql) {
        return DATABASE.column(sql);
    }

    /** A running application. */
    public interface Deployed extends AutoCloseable {
        @Override
        void close() throws IOException;
    }

    private static void assumeKindIsTaken(Archive<?> archive) {
        assumeFalse(WEB_ONLY && archive.getName().endsWith(".ear"), "This server takes no EAR");
    }

    /** An H2 database in the server's own memory. */
    private static TestDatabase inMemory(String name) {
        return new TestDatabase("jdbc:h2:mem:" + name + ";DB_CLOSE_DELAY=-1;MODE=LEGACY", "sa", "sa");
    }

    private static Server boot(List<Pool> pools) {
        DATABASE.execute("CREATE TABLE note (id bigserial PRIMARY KEY, topic text, body text, next_id bigint)");
        Path home = Path.of(System.getProperty("server.home"));
        Path directory = Path.of("target/run", NAME);
        try {
            Server server =
                    switch (NAME) {
                        case "wildfly" ->
                            (EE_11 ? WildFly.preview(home, directory, pools) : new WildFly(home, directory, pools))
                                    .withMicroProfile();
                        case "payara" ->
                            EE_11 ? new PayaraMicro(home, directory, pools) : new PayaraServer(home, directory, pools);
                        case "liberty" -> new Liberty(home, directory, pools);
                        case "glassfish" -> new GlassFish(home, directory, pools);
                        default -> throw new IllegalArgumentException("Unknown server " + NAME);
                    };
            if (!(server instanceof GlassFish)) {
                server.addUser(OPERATOR);
                server.addUser(VISITOR);
                server.addUser(BILLING);
                server.addSetting("mp.config.profile", "staged");
                server.addSetting("outbox.queue.configured.retry.max-attempts", "1");
            }
            server.start();
            if (server instanceof PayaraServer) {
                startSecurity(server);
            }
            return server;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Payara starts its security with the first application, and may not find its policy if that one has EJBs. */
    private static void startSecurity(Server server) throws IOException {
        server.deploy(
                export(ShrinkWrap.create(WebArchive.class, "empty.war").add(EmptyAsset.INSTANCE, "WEB-INF/empty")));
        server.undeploy("empty.war");
    }

    /** Writes an application to a file. */
    public static Path export(Archive<?> archive) throws IOException {
        Path file = Files.createDirectories(Path.of("target/archives", NAME)).resolve(archive.getName());
        archive.as(ZipExporter.class).exportTo(file.toFile(), true);
        return file;
    }
}
