package io.cdioutbox.servers;

import static io.cdioutbox.servers.Payara.CONFIG;

import java.io.File;
import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.jar.Attributes;
import java.util.jar.JarFile;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Embedded GlassFish, with no message broker. It has neither users nor MicroProfile Config here. */
public final class GlassFish extends AutodeployServer {
    private final Path configuration = directory.resolve("domain.xml");
    private final List<String> access;
    private final String drivers;

    /** Sets a domain up in {@code directory}, which is emptied first. All pools are for PostgreSQL or H2. */
    public GlassFish(Path jar, Path directory, List<Pool> pools) throws IOException {
        super(jar, directory);
        drivers = Pool.byDriver(pools).stream()
                .map(pool -> pool.driverJar().toString())
                .collect(Collectors.joining(File.pathSeparator));
        access = accessOptions(jar);
        try (FileSystem packed = FileSystems.newFileSystem(jar)) {
            Files.copy(packed.getPath("org/glassfish/embed/domain.xml"), configuration);
        }
        XmlFile xml = new XmlFile(configuration)
                .remove("//iiop-listener[ssl]")
                .set("//jms-service", "type", "DISABLED")
                .set("//jms-host", "host", LOOPBACK)
                .set("//jms-host", "port", freePort())
                .set("//das-config", "autodeploy-enabled", true)
                .set("//das-config", "autodeploy-polling-interval-in-seconds", 1)
                .set("//das-config", "autodeploy-dir", autodeploy)
                .set("//iiop-listener | //network-listener", "address", LOOPBACK)
                .set(CONFIG + "//iiop-listener", "port", freePort());
        Payara.addPools(xml, pools);
        xml.saveAs(configuration);
    }

    @Override
    public void addUser(User user) {
        throw new UnsupportedOperationException("This GlassFish has no users");
    }

    @Override
    public void addSetting(String key, String value) {
        throw new UnsupportedOperationException("Embedded GlassFish has no MicroProfile Config");
    }

    @Override
    ProcessBuilder command() {
        Stream<String> arguments = Stream.of(
                "-Djava.io.tmpdir=" + directory,
                "-classpath",
                home + File.pathSeparator + drivers,
                "org.glassfish.runnablejar.UberMain",
                "--httpPort=" + httpPort,
                "--domainConfigFile=" + configuration);
        return java(Stream.concat(access.stream(), arguments).toList());
    }

    @Override
    String readyMessage() {
        return "GLASSFISH STARTED";
    }

    /** The JVM heeds these entries of the manifest only with {@code -jar}, which leaves no room for the driver. */
    private static List<String> accessOptions(Path jar) throws IOException {
        try (var file = new JarFile(jar.toFile())) {
            Attributes manifest = file.getManifest().getMainAttributes();
            return Stream.of("add-opens", "add-exports")
                    .flatMap(option -> Stream.of(manifest.getValue(option).split(" "))
                            .map(name -> "--%s=%s=ALL-UNNAMED".formatted(option, name)))
                    .toList();
        }
    }
}
