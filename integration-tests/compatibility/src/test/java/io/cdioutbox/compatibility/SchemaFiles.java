package io.cdioutbox.compatibility;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;

/** The migrations in this build's jar. */
final class SchemaFiles {
    private static final String DIRECTORY = "io/cdioutbox/schema/";

    private SchemaFiles() {}

    /** A line for each file, as {@code sha256sum} prints it. */
    static List<String> checksums() throws IOException, NoSuchAlgorithmException {
        var digest = MessageDigest.getInstance("SHA-256");
        return Jars.files(DIRECTORY + ".*\\.sql").entrySet().stream()
                .map(file -> HexFormat.of()
                                .formatHex(digest.digest(text(file.getValue()).getBytes(UTF_8)))
                        + "  " + file.getKey())
                .toList();
    }

    /** The statements of those files that the release had. */
    static List<String> statements(Release release, Make make) throws IOException {
        var released = Files.readString(release.schemaChecksums());
        var statements = new ArrayList<String>();
        Jars.files(DIRECTORY + make.schema() + "/.*").forEach((name, content) -> {
            if (released.contains(name)) {
                statements.addAll(
                        List.of(text(content).replaceAll("(?m)^--.*$", "").split(";\\s+")));
            }
        });
        return statements;
    }

    /** Git may have changed the ends of lines. */
    private static String text(byte[] file) {
        return new String(file, UTF_8).replace("\r\n", "\n");
    }
}
