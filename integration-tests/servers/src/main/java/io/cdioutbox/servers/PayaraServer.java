package io.cdioutbox.servers;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.commons.io.FileUtils;
import org.apache.commons.io.FilenameUtils;

/** Payara Server's standard domain, without HTTPS and the OSGi shell. Applications go through its admin listener. */
public final class PayaraServer extends Payara {
    private static final String BROKER = "jms/__defaultConnectionFactory";

    private final int adminPort = freePort();
    private final HttpClient admin =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    /** Sets a domain up in {@code directory}, which is emptied first. All pools are for PostgreSQL. */
    public PayaraServer(Path home, Path directory, List<Pool> pools) throws IOException {
        super(home, directory);
        FileUtils.copyDirectory(home.resolve("glassfish/domains/domain1").toFile(), domain.toFile());
        Files.copy(pools.get(0).driverJar(), domain.resolve("lib/driver.jar"));

        Path file = domain.resolve("config/domain.xml");
        XmlFile xml = new XmlFile(file)
                .remove(CONFIG + "//network-listener[@name='http-listener-2'] | " + CONFIG + "//iiop-listener[ssl]")
                .remove(CONFIG + "//jvm-options[contains(., 'osgi.shell') or contains(., 'OSGiBundlesToStart')]")
                .remove(CONFIG + "//jvm-options[starts-with(., '-Xmx')]")
                .set(CONFIG + "//network-listener[@name='admin-listener']", "port", adminPort)
                .set(CONFIG + "//iiop-listener", "address", LOOPBACK)
                .set(CONFIG + "//iiop-listener", "port", freePort());
        for (String option : JVM_OPTIONS) {
            xml.append(CONFIG + "/java-config", "<jvm-options>" + option + "</jvm-options>");
        }
        configure(xml, "http-listener-1", pools);
        keepInMemory(xml, "__TimerPool");
        addBroker(xml);
        xml.saveAs(file);
    }

    @Override
    public void deploy(Path archive) throws IOException {
        int mark = log().length();
        String report = asadmin("deploy", archive.toAbsolutePath().toString());
        if (report.contains("\"exit_code\":\"FAILURE\"")) {
            throw new DeploymentRefused(report + "\n" + log().substring(mark));
        }
    }

    @Override
    public void undeploy(String fileName) throws IOException {
        run("undeploy", FilenameUtils.removeExtension(fileName));
    }

    /** Runs a command of {@code asadmin}, with options such as {@code name=shop:2}. */
    public void run(String command, String operand, String... options) throws IOException {
        String report = asadmin(command, operand, options);
        if (report.contains("\"exit_code\":\"FAILURE\"")) {
            throw new IOException(report);
        }
    }

    @Override
    ProcessBuilder command() {
        return java(List.of(
                "-jar",
                home.resolve("glassfish/lib/client/appserver-cli.jar").toString(),
                "start-domain",
                "--verbose",
                "--domaindir",
                directory.toString(),
                "domain"));
    }

    @Override
    String readyMessage() {
        return "startup time :";
    }

    private static void addBroker(XmlFile xml) throws IOException {
        xml.append(CONFIG, """
                        <jms-service type="EMBEDDED" default-jms-host="broker" start-args="-Dimq.hostname=%1$s">
                          <jms-host name="broker" host="%1$s" port="%2$d" lazy-init="false"
                                    admin-user-name="admin" admin-password="admin"/>
                        </jms-service>""".formatted(LOOPBACK, freePort()))
                .append("/domain/resources", """
                        <connector-connection-pool name="broker" resource-adapter-name="jmsra" steady-pool-size="0"
                                                   connection-definition-name="jakarta.jms.ConnectionFactory"/>""")
                .append(
                        "/domain/resources",
                        "<connector-resource jndi-name='%s' pool-name='broker'/>".formatted(BROKER))
                .append("//servers/server", "<resource-ref ref='%s'/>".formatted(BROKER));
    }

    private String asadmin(String command, String operand, String... options) throws IOException {
        String query = String.join("&", "DEFAULT=" + URLEncoder.encode(operand, UTF_8), String.join("&", options));
        var request = HttpRequest.newBuilder(
                        URI.create("http://%s:%d/__asadmin/%s?%s".formatted(LOOPBACK, adminPort, command, query)))
                .header("User-Agent", "json")
                .header("X-Requested-By", "cli");
        try {
            var response = admin.send(request.build(), BodyHandlers.ofString());
            if (!response.body().contains("\"exit_code\"")) {
                throw new IOException(command + " answered " + response.statusCode() + ": " + response.body());
            }
            return response.body();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException(command);
        }
    }
}
