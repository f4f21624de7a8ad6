package io.cdioutbox.compatibility;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** The files that {@link FreezeRelease} made of one release. They never change. */
record Release(String version) {
    private static final Path ALL = Path.of("releases");

    static List<Release> all() throws IOException {
        try (var directories = Files.list(ALL)) {
            return directories
                    .filter(Files::isDirectory)
                    .sorted()
                    .map(directory -> new Release(directory.getFileName().toString()))
                    .toList();
        }
    }

    Path directory() {
        return ALL.resolve(version);
    }

    Path api() {
        return directory().resolve("api.jar");
    }

    Path schemaChecksums() {
        return directory().resolve("schema.sha256");
    }

    Path rows(Make make) {
        return directory().resolve(make + ".jsonl");
    }

    Path archive() {
        return directory().resolve("archive");
    }

    @Override
    public String toString() {
        return version;
    }
}
