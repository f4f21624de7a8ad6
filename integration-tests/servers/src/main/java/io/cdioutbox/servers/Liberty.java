package io.cdioutbox.servers;

import static io.cdioutbox.servers.XmlFile.escape;

import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import org.apache.commons.io.FilenameUtils;

/** Open Liberty, with HTTP as its only listener. Applications go through its {@code dropins} directory. */
public final class Liberty extends Server {
    private static final String FEATURES_UPDATED = "CWWKF0008I";
    private static final String STARTED_OR_FAILED = "CWWKZ0(001I|003I|002E|004E|012I|106E)";

    private final Path server = directory.resolve("servers/defaultServer");
    private final Path dropins = server.resolve("dropins");

    /** Sets a server up in {@code directory}, which is emptied first. All pools are for PostgreSQL or H2. */
    public Liberty(Path home, Path directory, List<Pool> pools) throws IOException {
        super(home, directory);
        Files.createDirectories(dropins);
        Path libraries = Files.createDirectories(server.resolve("lib/global"));
        for (Pool pool : Pool.byDriver(pools)) {
            Files.copy(pool.driverJar(), libraries.resolve(pool.driverName() + ".jar"));
        }
        Files.writeString(server.resolve("bootstrap.properties"), """
                command.port=-1
                com.ibm.ws.logging.console.log.level=INFO
                """);

        Path file = server.resolve("server.xml");
        try (InputStream template = Liberty.class.getResourceAsStream("liberty.xml")) {
            Files.copy(template, file);
        }
        XmlFile xml = new XmlFile(file).set("//httpEndpoint", "httpPort", httpPort);
        for (Pool pool : pools) {
            xml.append("/server", dataSource(pool));
        }
        xml.set("/server/dataSource[1]", "id", "DefaultDataSource").saveAs(file);
    }

    @Override
    public void deploy(Path archive) throws IOException {
        String name = archive.getFileName().toString();
        int mark = log().length();
        // The monitor must not see half a file.
        Files.move(Files.copy(archive, server.resolve(name)), dropins.resolve(name), StandardCopyOption.ATOMIC_MOVE);
        awaitLog(mark, STARTED_OR_FAILED);
        String report = log().substring(mark);
        if (!report.contains("CWWKZ0001I") && !report.contains("CWWKZ0003I")) {
            Files.delete(dropins.resolve(name));
            throw new DeploymentRefused(report);
        }
    }

    /** Runs an application until the result is closed, from an {@code <application>} element that names its file. */
    public Closeable deploy(Path archive, String element) throws IOException {
        Files.copy(archive, Files.createDirectories(server.resolve("apps")).resolve(archive.getFileName()));
        Path file = server.resolve("server.xml");
        reconfigure(new XmlFile(file).append("/server", element), STARTED_OR_FAILED);
        return () -> reconfigure(new XmlFile(file).remove("/server/application"), "CWWKZ0009I");
    }

    @Override
    public void undeploy(String fileName) throws IOException {
        int mark = log().length();
        Files.delete(dropins.resolve(fileName));
        awaitLog(mark, "CWWKZ0009I.* " + FilenameUtils.removeExtension(fileName) + " ");
    }

    @Override
    public void addUser(User user) throws IOException {
        Path file = server.resolve("server.xml");
        new XmlFile(file)
                .append("/server", """
                <basicRegistry id="users">
                  <user name="%1$s" password="%2$s"/>
                  <group name="%3$s"><member name="%1$s"/></group>
                </basicRegistry>""".formatted(user.name(), user.password(), user.group()))
                .saveAs(file);
    }

    @Override
    public void addSetting(String key, String value) throws IOException {
        Path file = server.resolve("server.xml");
        new XmlFile(file)
                .append("/server", "<variable name='%s' value='%s'/>".formatted(key, value))
                .saveAs(file);
    }

    @Override
    public Closeable enableSecurity() throws IOException {
        Path file = server.resolve("server.xml");
        reconfigure(
                new XmlFile(file).append("//featureManager", "<feature>appSecurity-5.0</feature>"), FEATURES_UPDATED);
        return () -> reconfigure(new XmlFile(file).remove("//feature[.='appSecurity-5.0']"), FEATURES_UPDATED);
    }

    private void reconfigure(XmlFile xml, String doneMessage) throws IOException {
        int mark = log().length();
        Path next = server.resolve("next.xml");
        xml.saveAs(next);
        Files.move(next, server.resolve("server.xml"), StandardCopyOption.ATOMIC_MOVE);
        awaitLog(mark, doneMessage);
    }

    @Override
    ProcessBuilder command() {
        ProcessBuilder command = java(List.of(
                "@" + home.resolve("lib/platform/java/java9.options"),
                "-javaagent:" + home.resolve("bin/tools/ws-javaagent.jar"),
                "-Djdk.attach.allowAttachSelf=true",
                "-jar",
                home.resolve("bin/tools/ws-server.jar").toString(),
                "defaultServer"));
        command.environment().put("WLP_USER_DIR", directory.toString());
        return command;
    }

    @Override
    String readyMessage() {
        return "CWWKF0011I";
    }

    private static String dataSource(Pool pool) {
        // H2's pooled connections are XA connections, and Liberty would use them as such.
        String withoutXa = pool.isH2() ? "javax.sql.DataSource" : "javax.sql.ConnectionPoolDataSource";
        return """
                <dataSource id="%s" jndiName="%s" type="%s" transactional="%s">
                  <connectionManager maxPoolSize="%d"/>
                  <jdbcDriver libraryRef="global" %s/>
                  <%s URL="%s" user="%s" password="%s"/>
                </dataSource>""".formatted(
                        pool.id(),
                        pool.jndiName(),
                        pool.kind() == Pool.Kind.XA ? "javax.sql.XADataSource" : withoutXa,
                        pool.kind() != Pool.Kind.NON_JTA,
                        pool.size(),
                        pool.isH2() ? "javax.sql.DataSource='org.h2.jdbcx.JdbcDataSource'" : "",
                        pool.isH2() ? "properties" : "properties.postgresql",
                        escape(pool.database().url()),
                        pool.database().user(),
                        pool.database().password());
    }
}
