package io.cdioutbox.servers;

import static io.cdioutbox.servers.XmlFile.escape;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.APPEND;

import java.io.File;
import java.io.IOException;
import java.net.Authenticator;
import java.net.HttpURLConnection;
import java.net.PasswordAuthentication;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;

/** WildFly's full profile, without HTTPS and IIOP. Applications go through its deployment scanner. */
public final class WildFly extends Server {
    private static final List<String> OPENED = List.of(
            "java.base/java.lang",
            "java.base/java.lang.invoke",
            "java.base/java.lang.reflect",
            "java.base/java.io",
            "java.base/java.net",
            "java.base/java.security",
            "java.base/java.util",
            "java.base/java.util.concurrent",
            "java.management/javax.management",
            "java.naming/javax.naming",
            "java.naming/com.sun.jndi.ldap");

    private final int managementPort = freePort();
    private final User admin = User.of("manager", "managers");
    private final Path deployments = directory.resolve("deployments");
    private final Path configuration = directory.resolve("configuration/standalone-full.xml");

    /** Sets a server up in {@code directory}, which is emptied first. */
    public WildFly(Path home, Path directory, List<Pool> pools) throws IOException {
        this(home, "standalone/configuration/standalone-full.xml", directory, pools);
    }

    /** WildFly Preview, whose own full profile expects a message broker elsewhere. */
    public static WildFly preview(Path home, Path directory, List<Pool> pools) throws IOException {
        return new WildFly(home, "docs/examples/configs/standalone-activemq-embedded.xml", directory, pools);
    }

    private WildFly(Path home, String template, Path directory, List<Pool> pools) throws IOException {
        super(home, directory);
        FileUtils.copyDirectory(
                home.resolve("standalone/configuration").toFile(),
                directory.resolve("configuration").toFile());
        Files.createDirectories(deployments);
        addLogin(admin, "ManagementRealm", "mgmt-users.properties");

        XmlFile xml = new XmlFile(home.resolve(template))
                .remove("//https-listener | //subsystem[orb] | //subsystem/iiop")
                .set("//socket-binding[@name='management-http']", "port", managementPort)
                .remove("//datasources/*")
                .set("//socket-binding[@name='http']", "port", httpPort)
                .set("//deployment-scanner", "scan-interval", 100)
                .set("//deployment-scanner", "auto-deploy-zipped", false)
                .set("//default-bindings", "datasource", "java:/" + pools.get(0).jndiName())
                .set("//core-environment", "node-identifier", httpPort);
        for (Pool pool : pools) {
            xml.append("//datasources", dataSource(pool));
        }
        xml.append("//datasources", "<drivers/>");
        for (Pool pool : Pool.byDriver(pools)) {
            installDriver(pool);
            xml.append(
                    "//datasources/drivers",
                    "<driver name='%1$s' module='%1$s'><driver-class>%2$s</driver-class></driver>"
                            .formatted(pool.driverName(), pool.driver().getName()));
        }
        xml.saveAs(configuration);
    }

    /** Adds MicroProfile Health and Telemetry, which the full profile lacks. */
    public WildFly withMicroProfile() throws IOException {
        var xml = new XmlFile(configuration);
        for (String extension : List.of("microprofile.health-smallrye", "microprofile.telemetry", "opentelemetry")) {
            xml.append("//extensions", "<extension module='org.wildfly.extension.%s'/>".formatted(extension));
        }
        xml.append("//profile", """
                        <subsystem xmlns="urn:wildfly:microprofile-health-smallrye:3.0" security-enabled="false"/>""")
                .append("//profile", "<subsystem xmlns='urn:wildfly:microprofile-telemetry:1.0'/>")
                // The default endpoint is a fixed port, which may be someone else's.
                .append("//profile", """
                        <subsystem xmlns="urn:wildfly:opentelemetry:1.1"><exporter endpoint="%s"/></subsystem>""".formatted(uri("/")))
                .saveAs(configuration);
        return this;
    }

    /** Takes away all that Jakarta Concurrency offers, as in a server that was provisioned without it. */
    public WildFly withoutConcurrency() throws IOException {
        new XmlFile(configuration)
                .remove("//subsystem/concurrent | //default-bindings")
                .saveAs(configuration);
        return this;
    }

    /** Runs a management operation on the server itself, such as {@code suspend}. */
    public void manage(String operation) throws IOException {
        var request = (HttpURLConnection) management("/management").toURL().openConnection();
        request.setAuthenticator(new Authenticator() {
            @Override
            protected PasswordAuthentication getPasswordAuthentication() {
                return new PasswordAuthentication(admin.name(), admin.password().toCharArray());
            }
        });
        request.setRequestProperty("Content-Type", "application/json");
        request.setDoOutput(true);
        request.getOutputStream()
                .write("{\"operation\":\"%s\"}".formatted(operation).getBytes(UTF_8));
        request.getInputStream().close();
    }

    /** The profile goes into the subsystem itself, and any other key into a directory that it names. */
    @Override
    public void addSetting(String key, String value) throws IOException {
        String content = "<property name='%s' value='%s'/>".formatted(key, value);
        if (!key.equals("mp.config.profile")) {
            Path files = Files.createTempDirectory(directory, "settings");
            Files.writeString(files.resolve(key), value);
            content = "<dir path='%s'/>".formatted(files);
        }
        new XmlFile(configuration)
                .append(
                        "//subsystem[namespace::*[contains(., 'config-smallrye')]]",
                        "<config-source name='%s'>%s</config-source>".formatted(key, content))
                .saveAs(configuration);
    }

    @Override
    public void deploy(Path archive) throws IOException {
        String name = archive.getFileName().toString();
        Files.copy(archive, deployments.resolve(name), StandardCopyOption.REPLACE_EXISTING);
        Files.deleteIfExists(marker(name, "undeployed"));
        Files.createFile(marker(name, "dodeploy"));
        await("deploy " + name, () -> has(name, "deployed", "failed") && !has(name, "isdeploying", "dodeploy"));
        if (has(name, "failed")) {
            String report = Files.readString(marker(name, "failed"));
            int mark = log().length();
            Files.delete(deployments.resolve(name));
            awaitLog(mark, "WFLYSRV0009");
            Files.deleteIfExists(marker(name, "failed"));
            throw new DeploymentRefused(report);
        }
    }

    @Override
    public void undeploy(String fileName) throws IOException {
        Files.delete(marker(fileName, "deployed"));
        await("undeploy " + fileName, () -> has(fileName, "undeployed"));
    }

    @Override
    public URI health() {
        return management("/health");
    }

    @Override
    public void addUser(User user) throws IOException {
        addLogin(user, "ApplicationRealm", "application-users.properties");
        String line = "\n" + user.name() + "=";
        Files.writeString(configuration.resolveSibling("application-roles.properties"), line + user.group(), APPEND);
    }

    @Override
    ProcessBuilder command() {
        var arguments = new ArrayList<String>();
        OPENED.forEach(name -> arguments.add("--add-opens=" + name + "=ALL-UNNAMED"));
        arguments.addAll(List.of(
                "-Dlogging.configuration="
                        + configuration.resolveSibling("logging.properties").toUri(),
                "-Dorg.jboss.boot.log.file=" + directory.resolve("log/server.log"),
                "-jar",
                home.resolve("jboss-modules.jar").toString(),
                "-mp",
                home.resolve("modules") + File.pathSeparator + directory.resolve("modules"),
                "org.jboss.as.standalone",
                "-Djboss.home.dir=" + home,
                "-Djboss.server.base.dir=" + directory,
                "-Djboss.bind.address=" + LOOPBACK,
                "--server-config=" + configuration.getFileName()));
        return java(arguments);
    }

    @Override
    String readyMessage() {
        return "WFLYSRV002[56]";
    }

    private URI management(String path) {
        return URI.create("http://" + LOOPBACK + ":" + managementPort + path);
    }

    private void addLogin(User user, String realm, String file) throws IOException {
        byte[] login = String.join(":", user.name(), realm, user.password()).getBytes(UTF_8);
        String hash = HexFormat.of().formatHex(User.digest("MD5", login));
        Files.writeString(configuration.resolveSibling(file), "\n" + user.name() + "=" + hash, APPEND);
    }

    private void installDriver(Pool pool) throws IOException {
        Path module = Files.createDirectories(directory.resolve("modules/" + pool.driverName() + "/main"));
        Files.copy(pool.driverJar(), module.resolve("driver.jar"));
        Files.writeString(module.resolve("module.xml"), """
                <module name="%s" xmlns="urn:jboss:module:1.9">
                  <resources><resource-root path="driver.jar"/></resources>
                  <dependencies><module name="java.se"/></dependencies>
                </module>""".formatted(pool.driverName()));
    }

    private static String dataSource(Pool pool) {
        String template = pool.kind() == Pool.Kind.XA ? """
                <xa-datasource jndi-name="java:/%1$s" pool-name="%2$s">
                  <xa-datasource-property name="URL">%3$s</xa-datasource-property>
                  <xa-datasource-class>org.postgresql.xa.PGXADataSource</xa-datasource-class>
                  <driver>%8$s</driver>
                  <xa-pool><max-pool-size>%7$d</max-pool-size></xa-pool>
                  <security user-name="%4$s" password="%5$s"/>
                </xa-datasource>""" : """
                <datasource jndi-name="java:/%1$s" pool-name="%2$s" jta="%6$s">
                  <connection-url>%3$s</connection-url>
                  <driver>%8$s</driver>
                  <pool><max-pool-size>%7$d</max-pool-size></pool>
                  <security user-name="%4$s" password="%5$s"/>
                </datasource>""";
        var database = pool.database();
        return template.formatted(
                pool.jndiName(),
                pool.id(),
                escape(database.url()),
                database.user(),
                database.password(),
                pool.kind() == Pool.Kind.JTA,
                pool.size(),
                pool.driverName());
    }

    private boolean has(String name, String... anyOfTheseStates) {
        return Stream.of(anyOfTheseStates).anyMatch(state -> Files.exists(marker(name, state)));
    }

    private Path marker(String name, String state) {
        return deployments.resolve(name + "." + state);
    }
}
