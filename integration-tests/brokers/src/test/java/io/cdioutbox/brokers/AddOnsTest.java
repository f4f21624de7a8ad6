package io.cdioutbox.brokers;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.importer.ClassFileImporter;
import io.cdioutbox.jms.JmsAddOn;
import io.cdioutbox.kafka.KafkaAddOn;
import io.cdioutbox.spi.Setting;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The two jars keep to the public API, and the manual describes them as they are. */
class AddOnsTest {
    private static final Path DOCS = Path.of("../../docs");

    @Test
    void useNoInternalClassOfTheOutbox() {
        noClasses()
                .should()
                .dependOnClassesThat()
                .resideInAPackage("io.cdioutbox.internal..")
                .check(new ClassFileImporter().importPackagesOf(KafkaAddOn.class, JmsAddOn.class));
    }

    @Test
    void theManualNamesTheirSettingsAndNoOthers() throws IOException {
        String manual = Files.readString(DOCS.resolve("settings.md")) + Files.readString(DOCS.resolve("brokers.md"));
        List<String> jms = new JmsAddOn().settings().stream().map(Setting::key).toList();
        Stream<String> kafka = new KafkaAddOn().settings().stream().map(Setting::key);

        assertThat(Pattern.compile("outbox\\.(kafka|jms)\\.[a-z.-]*[a-z]")
                        .matcher(manual)
                        .results()
                        .map(MatchResult::group))
                .containsAll(jms)
                .isSubsetOf(Stream.concat(jms.stream(), kafka).toList());
    }

    @Test
    void everyExampleOfTheManualComesFromATest() throws IOException {
        var sources = new StringBuilder();
        for (String tests : List.of("src/test/java", "../servers/src/test/java/io/cdioutbox/servers/app/messaging")) {
            try (var files = Files.walk(Path.of(tests))) {
                for (Path file : files.filter(Files::isRegularFile).toList()) {
                    sources.append(Files.readString(file).replaceAll("\\s", ""));
                }
            }
        }

        assertThat(Pattern.compile("(?s)```java\\R(.*?)```")
                        .matcher(Files.readString(DOCS.resolve("brokers.md")))
                        .results()
                        .map(example -> example.group(1)))
                .isNotEmpty()
                .allMatch(example -> sources.indexOf(example.replaceAll("\\s", "")) >= 0);
    }
}
