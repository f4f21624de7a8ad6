package io.cdioutbox.redis;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.importer.ClassFileImporter;
import io.cdioutbox.spi.AddOn;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.ServiceLoader;
import org.junit.jupiter.api.Test;

class RedisAddOnTest {

    @Test
    void usesNoInternalClassOfTheOutbox() {
        noClasses()
                .should()
                .dependOnClassesThat()
                .resideInAPackage("io.cdioutbox.internal..")
                .check(new ClassFileImporter().importPath("target/classes"));
    }

    @Test
    void theManualListsEveryRegisteredSettingWithItsDefault() throws IOException {
        var documented = Files.readAllLines(Path.of("../../docs/settings.md")).stream()
                .filter(line -> line.startsWith("| `outbox.redis."))
                .map(line -> line.replace("`", "").split("\\|", -1))
                .map(cells -> List.of(cells[1].strip(), cells[2].strip(), cells[3].strip()));

        assertThat(documented)
                .containsExactlyInAnyOrderElementsOf(
                        ServiceLoader.load(AddOn.class).findFirst().orElseThrow().settings().stream()
                                .map(setting -> List.of(
                                        setting.key(), setting.defaultText().orElse(""), ""))
                                .toList());
    }
}
