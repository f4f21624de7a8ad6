package com.example.pager;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cdioutbox.Durable;
import io.cdioutbox.PermanentFailure;
import io.cdioutbox.spi.AddOn;
import io.cdioutbox.spi.Setting;
import io.cdioutbox.spi.SettingFormats;
import io.cdioutbox.spi.SettingValues;
import io.cdioutbox.testing.Application;
import io.cdioutbox.testing.OutboxNode;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Observes;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The add-on of docs/add-ons.md, written outside the outbox's packages. */
class AddOnTest {
    @TempDir
    Path jar;

    private final List<String> calls = new CopyOnWriteArrayList<>();

    public record Paid(int amount) {}

    @ApplicationScoped
    static class Ledger {
        @Durable
        void book(@Observes Paid paid) {
            throw new PermanentFailure("The account is closed");
        }
    }

    @Test
    void readsItsOwnSettingAndADefault() throws IOException {
        register();

        deployAndFail("outbox.pager.team=payments");

        assertThat(calls).containsExactly("payments PT5S");
    }

    @Test
    void aBadValueAndAMisspeltKeyFailTheDeploymentWithTheOutboxsOwn() throws IOException {
        register();

        assertThatThrownBy(() -> deployAndFail("outbox.pager.timeout=2h\noutbox.pager.taem=x\noutbox.concurrency=0"))
                .hasMessageContainingAll("from 1s to 1m", "nearest valid key is outbox.pager.team.", "from 1 to 10000")
                .hasMessageNotContaining("add-on");
    }

    @Test
    void itsKeyFailsTheDeploymentWhereItsJarIsMissing() {
        assertThatThrownBy(() -> deployAndFail("outbox.pager.team=payments"))
                .hasMessageContainingAll("outbox.pager.team in", "jar is missing", "services/io.cdioutbox.spi.AddOn")
                .hasMessageNotContaining("nearest");
    }

    @Test
    void aRedisUrlThatIsInEffectNeedsALeaseProvider() throws IOException {
        String url = "%prod.outbox.redis.url=redis://localhost\n";

        assertThatThrownBy(() -> deployAndFail(url + "mp.config.profile=prod"))
                .hasMessageContaining("Add the jar cdi-outbox-redis");
        deployAndFail(url + "outbox.redis.key=shop");
    }

    @Test
    void aDeclarationIsChecked() {
        AddOn nameless = () -> List.of(Setting.of("outbox.team", text -> text));

        assertThatThrownBy(() -> SettingValues.read(nameless, getClass().getClassLoader()))
                .hasMessageContaining("outbox.<name>.<setting>");
        assertThatThrownBy(() -> Setting.of("pager.team", text -> text)).hasMessageContaining("must start with");
        assertThatThrownBy(() -> Setting.of("outbox.pager.tries", "0", SettingFormats.count(3)))
                .hasMessageContaining("from 1 to 3");
    }

    @Test
    void theManualShowsThisAddOn() throws IOException {
        for (String name : List.of("PagerAddOn", "Pager")) {
            String source = Files.readString(Path.of("src/test/java/com/example/pager", name + ".java"));
            assertThat(Files.readString(Path.of("../../docs/add-ons.md")))
                    .contains(source.substring(source.indexOf("\n\n", source.lastIndexOf("import ")) + 2));
        }
    }

    private void register() throws IOException {
        Path services = Files.createDirectories(jar.resolve("META-INF/services"));
        Files.writeString(services.resolve(AddOn.class.getName()), PagerAddOn.class.getName());
    }

    /** Deploys with these settings, and lets one event become a dead letter. */
    private void deployAndFail(String settings) throws IOException {
        Path metaInf = Files.createDirectories(jar.resolve("META-INF"));
        Files.writeString(metaInf.resolve("microprofile-config.properties"), settings);
        var application = Application.of(Ledger.class, Pager.class)
                .setting("outbox.worker.enabled", "false")
                .bean(PagerClient.class, (team, timeout) -> calls.add(team + " " + timeout));
        ClassLoader before = Thread.currentThread().getContextClassLoader();
        try (var loader = new URLClassLoader(new URL[] {jar.toUri().toURL()}, before)) {
            Thread.currentThread().setContextClassLoader(loader);
            try (var node = OutboxNode.start(application)) {
                node.fire(new Paid(250));
                node.outbox().dispatch();
                node.outbox().dispatch();
            }
        } finally {
            Thread.currentThread().setContextClassLoader(before);
        }
    }
}
