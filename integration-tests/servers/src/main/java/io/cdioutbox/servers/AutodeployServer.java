package io.cdioutbox.servers;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;

/** GlassFish or Payara, which scan a directory for applications and leave a marker file there for each. */
abstract class AutodeployServer extends Server {
    final Path domain = directory.resolve("domain");
    final Path autodeploy = domain.resolve("autodeploy");

    AutodeployServer(Path home, Path directory) throws IOException {
        super(home, directory);
        Files.createDirectories(autodeploy);
    }

    @Override
    public void deploy(Path archive) throws IOException {
        String name = archive.getFileName().toString();
        int mark = log().length();
        // The scanner must not see half a file.
        Path copy = Files.copy(archive, domain.resolve(name));
        Files.move(copy, autodeploy.resolve(name), StandardCopyOption.ATOMIC_MOVE);
        await("deploy " + name, () -> has(name, "deployed") || has(name, "deployFailed"));
        if (has(name, "deployFailed")) {
            Files.delete(autodeploy.resolve(name));
            Files.deleteIfExists(marker(name, "deployFailed"));
            throw new DeploymentRefused(log().substring(mark));
        }
    }

    @Override
    public void undeploy(String fileName) throws IOException {
        Files.delete(autodeploy.resolve(fileName));
        await("undeploy " + fileName, () -> has(fileName, "undeployed"));
    }

    private boolean has(String name, String state) {
        return Files.exists(marker(name, state));
    }

    private Path marker(String name, String state) {
        return autodeploy.resolve(name + "_" + state);
    }
}
