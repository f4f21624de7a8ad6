package io.cdioutbox.testing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cdioutbox.Filter;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** An application whose own settings leave the tables to a migration tool. */
class ValidatingApplicationTest {

    private final ClassLoader original = Thread.currentThread().getContextClassLoader();
    private URLClassLoader application;

    @BeforeEach
    void addItsSettings(@TempDir Path root) throws IOException {
        Files.writeString(
                Files.createDirectory(root.resolve("META-INF")).resolve("microprofile-config.properties"), """
                outbox.schema=validate
                outbox.store.billing.datasource=jdbc/billing
                outbox.store.billing.schema=validate
                """);
        application = new URLClassLoader(new URL[] {root.toUri().toURL()}, original);
        Thread.currentThread().setContextClassLoader(application);
    }

    @AfterEach
    void removeThem() throws IOException {
        Thread.currentThread().setContextClassLoader(original);
        application.close();
    }

    @Test
    void getsItsTablesInEveryStore() {
        try (var node = OutboxNode.start(Application.of().store("audit").tenants("acme"))) {
            assertThat(node.outboxes()).hasSize(4).allSatisfy(outbox -> assertThat(
                            outbox.waiting(Filter.all()).list())
                    .isEmpty());
        }
    }

    @Test
    void isValidatedIfTheTestItselfSaysSo() {
        assertThatThrownBy(() -> OutboxNode.start(Application.of().setting("outbox.schema", "validate"))
                        .close())
                .hasStackTraceContaining("outbox_schema_version is missing");
    }
}
