package io.cdioutbox.compatibility;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import jakarta.persistence.EntityManager;
import java.io.IOException;
import java.io.StringWriter;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.regex.Pattern;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Compiles each Java example of a page from the page's own text, as the members of a class. */
class ExamplesTest {
    private static final Pattern EXAMPLE = Pattern.compile("(?s)```java\\R(.*?)```");
    private static final String IMPORTS = "import io.cdioutbox.*; import jakarta.enterprise.context.*;"
            + " import jakarta.enterprise.event.*; import jakarta.inject.*; import jakarta.persistence.*;"
            + " import jakarta.transaction.*; import java.math.*; import java.time.*; import java.util.*;";

    /** What the examples take for granted in the reader's application. */
    abstract static class Surroundings {
        record OrderPlaced(UUID orderId, BigDecimal total) {}

        record Order(UUID id, BigDecimal total) {}

        record Reservation(UUID orderId) {}

        record PasswordReset(String address) {}

        record Newsletter(String address) {}

        interface Gateway {
            void charge(BigDecimal amount, String idempotencyKey);
        }

        interface Mailer {
            void confirm(UUID orderId);

            void send(String address, String template);
        }

        interface Payments {
            boolean isPending(UUID orderId);
        }

        EntityManager em;
        Payments payments;
        Gateway gateway;
        Mailer mailer;
        List<OrderPlaced> search;
    }

    @ParameterizedTest
    @ValueSource(strings = {"README.md", "docs/handlers.md", "docs/adopting.md"})
    void everyExampleCompiles(String page, @TempDir Path directory) throws IOException {
        var text = Files.readString(Path.of("../..", page));
        var sources = new ArrayList<Path>();
        for (var example : EXAMPLE.matcher(text).results().toList()) {
            var name = "Example" + sources.size();
            // So that the compiler's line numbers are those of the page.
            var linesBefore = text.substring(0, example.start(1)).replaceAll("[^\n]", "");
            var source = "package %s; %s class %s extends ExamplesTest.Surroundings {%s%s}"
                    .formatted(getClass().getPackageName(), IMPORTS, name, linesBefore, example.group(1));
            sources.add(Files.writeString(directory.resolve(name + ".java"), source));
        }
        assertThat(sources).isNotEmpty();

        var compiler = ToolProvider.getSystemJavaCompiler();
        var messages = new StringWriter();
        try (var files = compiler.getStandardFileManager(null, null, UTF_8)) {
            var options = List.of("-proc:none", "-d", directory.toString());
            var task =
                    compiler.getTask(messages, files, null, options, null, files.getJavaFileObjectsFromPaths(sources));
            boolean compiled = task.call();

            assertThat(compiled).as("%s:%n%s", page, messages).isTrue();
        }
    }
}
