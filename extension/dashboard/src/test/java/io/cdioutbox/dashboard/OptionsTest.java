package io.cdioutbox.dashboard;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class OptionsTest {
    @TempDir
    Path war;

    @Test
    void hidesPayloadsByDefault() throws IOException {
        assertThat(read("")).isEqualTo(new Options(false, false, "outbox-admin"));
        assertThat(read("outbox.dashboard.read-only=yes")).isEqualTo(new Options(false, true, "outbox-admin"));
    }

    @Test
    void theRoleIsOneName() throws IOException {
        assertThat(read("outbox.dashboard.role = Shop Operators ").role()).isEqualTo("Shop Operators");
        for (String roles : new String[] {"**", "ops,admin", "ops # on call"}) {
            assertThatIllegalStateException()
                    .isThrownBy(() -> read("outbox.dashboard.role=" + roles))
                    .withMessageContainingAll("outbox.dashboard.role", "one role");
        }
    }

    @Test
    void aTypoDoesNotLeaveItWritable() {
        assertThatIllegalStateException()
                .isThrownBy(() -> read("outbox.dashboard.read-only=ture"))
                .withMessageContaining("ture");
        assertThatIllegalStateException()
                .isThrownBy(() -> read("outbox.dashboard.readonly=true"))
                .withMessageContaining("outbox.dashboard.read-only");
    }

    @Test
    void aFileThatCannotBeReadDoesNotLeaveItWritable() {
        assertThatIllegalStateException()
                .isThrownBy(() -> read("outbox.dashboard.read-only=true", UTF_16))
                .withMessageContaining("Save it as UTF-8");
    }

    @Test
    void leavesOtherKeysForTheOutboxToCheck() throws IOException {
        assertThat(read("outbox.concurrency=0\noutbox.queue.mail.concurrency=2\noutbox.dashboard.show-payloads=on"))
                .isEqualTo(new Options(true, false, "outbox-admin"));
    }

    private Options read(String settings) throws IOException {
        return read(settings, UTF_8);
    }

    private Options read(String settings, Charset charset) throws IOException {
        Path metaInf = Files.createDirectories(war.resolve("META-INF"));
        Files.writeString(metaInf.resolve("microprofile-config.properties"), settings, charset);
        try (var loader = new URLClassLoader(new URL[] {war.toUri().toURL()}, null)) {
            return Options.read(loader);
        }
    }
}
