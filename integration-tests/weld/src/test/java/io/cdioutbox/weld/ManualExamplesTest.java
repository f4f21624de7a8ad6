package io.cdioutbox.weld;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ManualExamplesTest {

    private static final Path ROOT = Path.of("../..");
    private static final Pattern EXAMPLE = Pattern.compile("(?s)```(?:java|text)\\R(.*?)```");

    @ParameterizedTest
    @CsvSource({
        "testing.md,extension/testing",
        "stores.md,extension/testing",
        "events.md,extension/core",
        "changing-events.md,extension/core",
        "timers.md,integration-tests/shop",
        "firing.md,integration-tests/weld",
        "aggregates.md,integration-tests/weld",
        "erasing.md,integration-tests/weld",
        "inline.md,integration-tests/weld",
        "pacing.md,integration-tests/weld",
        "shared-transactions.md,integration-tests/weld",
        "context.md,integration-tests/weld"
    })
    void everyExampleComesFromATest(String page, String module) throws IOException {
        var tests = new StringBuilder();
        // The shop is itself an example, so its main sources count too.
        try (var files = Files.walk(ROOT.resolve(module).resolve(module.endsWith("shop") ? "src" : "src/test/java"))) {
            for (var file : files.filter(Files::isRegularFile).toList()) {
                tests.append(withoutSpace(Files.readString(file)));
            }
        }

        var examples = EXAMPLE.matcher(Files.readString(ROOT.resolve("docs").resolve(page)))
                .results()
                .map(match -> match.group(1));

        assertThat(examples).isNotEmpty().allMatch(example -> tests.indexOf(withoutSpace(example)) >= 0);
    }

    @Test
    void theRecipeForUrgentWorkIsTheOneThatIsTested() throws IOException {
        var page = Files.readString(ROOT.resolve("docs/handlers.md"));
        var recipe = EXAMPLE.matcher(page);

        assertThat(recipe.find(page.indexOf("## Urgent and bulk work"))).isTrue();
        assertThat(Files.readString(Path.of("src/test/java/io/cdioutbox/weld/UrgentWorkTest.java")))
                .containsIgnoringWhitespaces(recipe.group(1));
    }

    @Test
    void theReplayOfTheHistoryIsTheOneThatIsTested() throws IOException {
        var page = Files.readString(ROOT.resolve("docs/history.md"));
        var example = EXAMPLE.matcher(page);

        assertThat(example.find(page.indexOf("## Giving past events"))).isTrue();
        assertThat(Files.readString(Path.of("src/test/java/io/cdioutbox/weld/HistoryReplayTest.java")))
                .containsIgnoringWhitespaces(example.group(1));
    }

    private static String withoutSpace(String text) {
        return text.replaceAll("\\s", "");
    }
}
