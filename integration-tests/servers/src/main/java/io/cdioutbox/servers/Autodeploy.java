package io.cdioutbox.servers;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;

/** The directory that Payara and GlassFish scan for applications, and in which they leave a marker for each. */
record Autodeploy(Server server, Path directory) {

    Autodeploy {
        directory.toFile().mkdirs();
    }

    void deploy(Path archive) throws IOException {
        String name = archive.getFileName().toString();
        int mark = server.log().length();
        // The scanner must not see half a file.
        Path whole = Files.copy(archive, directory.resolveSibling(name));
        Files.move(whole, directory.resolve(name), StandardCopyOption.ATOMIC_MOVE);
        server.await("deploy " + name, () -> has(name, "deployed") || has(name, "deployFailed"));
        if (has(name, "deployFailed")) {
            Files.delete(directory.resolve(name));
            Files.deleteIfExists(marker(name, "deployFailed"));
            throw new DeploymentRefused(server.log().substring(mark));
        }
    }

    void undeploy(String fileName) throws IOException {
        Files.delete(directory.resolve(fileName));
        server.await("undeploy " + fileName, () -> has(fileName, "undeployed"));
    }

    private boolean has(String name, String state) {
        return Files.exists(marker(name, state));
    }

    private Path marker(String name, String state) {
        return directory.resolve(name + "_" + state);
    }
}
