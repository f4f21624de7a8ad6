package io.cdioutbox.servers;

import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Payara Micro, which takes no EAR and has no message broker. Applications go through its {@code autodeploy}. */
public final class PayaraMicro extends Payara {
    private final Path driver;

    /** Sets a domain up in {@code directory}, which is emptied first. All pools are for PostgreSQL. */
    public PayaraMicro(Path jar, Path directory, List<Pool> pools) throws IOException {
        super(jar, directory);
        driver = pools.get(0).driverJar();
        Path config = Files.createDirectories(domain.resolve("config"));
        Path configuration = config.resolve("domain.xml");
        try (FileSystem packed = FileSystems.newFileSystem(jar)) {
            Files.copy(packed.getPath("MICRO-INF/domain/domain.xml"), configuration);
        }
        Files.createFile(config.resolve("keyfile"));

        XmlFile xml = new XmlFile(configuration)
                .remove("//network-listener[@name='https-listener'] | //phone-home-runtime-configuration")
                .set("//das-config", "autodeploy-polling-interval-in-seconds", 1);
        configure(xml, "http-listener", pools);
        xml.saveAs(configuration);
    }

    @Override
    ProcessBuilder command() {
        return java(List.of(
                "-jar",
                home.toString(),
                "--rootdir",
                domain.toString(),
                "--addlibs",
                driver.toString(),
                "--nohazelcast"));
    }

    @Override
    String readyMessage() {
        return "Payara Micro .* ready in";
    }
}
