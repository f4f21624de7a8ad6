package io.cdioutbox.weld;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cdioutbox.Durable;
import io.cdioutbox.Outbox;
import io.cdioutbox.databases.TestDatabase;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.event.Startup;
import jakarta.enterprise.inject.spi.AfterDeploymentValidation;
import jakarta.enterprise.inject.spi.BeanManager;
import jakarta.enterprise.inject.spi.Extension;
import java.io.IOException;
import java.util.ServiceLoader;
import org.jboss.weld.bean.builtin.BeanManagerProxy;
import org.jboss.weld.environment.se.Weld;
import org.jboss.weld.manager.BeanManagerImpl;
import org.junit.jupiter.api.Test;

/** When the outbox starts, and where it refuses to. */
class StartTest extends OnPostgres {

    @Test
    void validationWaitsForTheApplicationsStartUp() {
        start(working(Steps.class, Migration.class)
                .bean(TestDatabase.class, database)
                .setting("outbox.schema", "validate"));

        node.fire(new Step("k", "1"));

        awaitWritten("1");
    }

    @Test
    void tablesThatAreStillMissingThenFailTheStart() {
        assertThatThrownBy(() -> start(working(Steps.class).setting("outbox.schema", "validate")))
                .hasStackTraceContaining("outbox_schema_version is missing");
    }

    @Test
    void aContainerThatFiresNoStartupDelivers() {
        start(working(Steps.class).weld(weld -> weld.addExtension(new NoStartup())));

        node.fire(new Step("k", "1"));

        awaitWritten("1");
    }

    @Test
    void aRuntimeThatIsNoServerIsRefusedPlainly() {
        var weld = new Weld().disableDiscovery().skipShutdownHook().addBeanClass(Lone.class);
        ServiceLoader.load(Extension.class).stream()
                .filter(extension -> extension.type().getName().startsWith("io.cdioutbox.internal"))
                .forEach(extension -> weld.addExtension(extension.get()));

        assertThatThrownBy(weld::initialize)
                .hasMessageContainingAll("needs JTA and Jakarta Concurrency", "Helidon")
                .hasMessageNotContaining("outbox.datasource");
    }

    @ApplicationScoped
    static class Migration {
        void migrate(@Observes Startup startup, TestDatabase database) throws IOException {
            for (String name : new String[] {"V1__create_outbox.sql", "V2__extend_outbox.sql"}) {
                try (var file = Outbox.class.getResourceAsStream("schema/postgresql/" + name)) {
                    database.execute(new String(file.readAllBytes(), UTF_8));
                }
            }
        }
    }

    @ApplicationScoped
    static class Lone {
        @Durable
        void on(@Observes Step step) {}
    }

    /** Weld lets nobody veto an extension's observers, so they are taken from its own list. */
    static class NoStartup implements Extension {
        void removeObservers(@Observes AfterDeploymentValidation event, BeanManager beans) {
            BeanManagerImpl manager = BeanManagerProxy.unwrap(beans);
            manager.getObservers().removeIf(observer -> observer.getObservedType() == Startup.class);
            manager.getGlobalLenientObserverNotifier().clear();
            assertThat(beans.resolveObserverMethods(new Startup())).isEmpty();
        }
    }
}
