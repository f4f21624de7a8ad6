package io.cdioutbox.compatibility;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class SchemaFilesTest {

    @ParameterizedTest
    @MethodSource("io.cdioutbox.compatibility.Release#all")
    void aReleasedFileNeverChanges(Release release) throws Exception {
        assertThat(Files.readAllLines(release.schemaChecksums()))
                .as("Databases have run these files, and Flyway has their checksums. Add a new version instead")
                .isNotEmpty()
                .isSubsetOf(SchemaFiles.checksums());
    }
}
