package io.cdioutbox.testing;

import static java.lang.annotation.RetentionPolicy.RUNTIME;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cdioutbox.ContextPropagator;
import io.cdioutbox.Durable;
import io.cdioutbox.Inline;
import io.cdioutbox.internal.cdi.validation.UndiscoveredClasses;
import io.cdioutbox.internal.classpath.BeanRules;
import io.cdioutbox.spi.OutboxClock;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.context.Dependent;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.inject.Alternative;
import jakarta.enterprise.inject.Produces;
import jakarta.enterprise.inject.Stereotype;
import jakarta.enterprise.inject.Vetoed;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.lang.annotation.Retention;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** These classes have no {@code beans.xml}, so a server would discover only those that have a scope. */
class UndiscoveredClassesTest {

    public record Ping(int number) {}

    static class Unscoped {
        @Durable
        void on(@Observes Ping ping) {}
    }

    @Singleton
    static class PseudoScoped {
        @Inline
        void on(@Observes Ping ping) {}
    }

    @ApplicationScoped
    static class NoConstructor {
        NoConstructor(String name) {}

        @Durable
        void on(@Observes Ping ping) {}
    }

    static class Tenants implements ContextPropagator {
        @Override
        public Map<String, String> capture() {
            return Map.of();
        }

        @Override
        public Restored restore(Map<String, String> headers) {
            return () -> {};
        }
    }

    static class Clocks {
        @Produces
        OutboxClock clock() {
            return Instant::now;
        }
    }

    @Test
    void whatAServerWouldPassOverIsRefused() {
        var application =
                Application.of(Unscoped.class, PseudoScoped.class, NoConstructor.class, Tenants.class, Clocks.class);

        assertThatThrownBy(() -> OutboxNode.start(application).close())
                .hasMessageContainingAll(
                        "$Unscoped: its method on is @Durable",
                        "$PseudoScoped: its method on is @Inline",
                        "$NoConstructor: its method on is @Durable",
                        "$Tenants: it implements ContextPropagator",
                        "$Clocks: it has a producer of OutboxClock",
                        "Put @ApplicationScoped or @Dependent on the class",
                        "Give it a constructor");
    }

    @Dependent
    static class TenantsProducer {
        @Produces
        Tenants tenants() {
            return new Tenants();
        }
    }

    @Test
    void aPlugInThatAProducerMakesNeedsNoScope() {
        assertThat(UndiscoveredClasses.problemsOf(
                        List.of(Tenants.class, TenantsProducer.class), type -> new BeanRules(type, List.of())))
                .isEmpty();
    }

    @ParameterizedTest
    @CsvSource(textBlock = """
            target/classes,          src/main/webapp/WEB-INF,     true
            build/classes/java/main, src/main/resources/META-INF, true
            build/classes/java/test, src/test/resources/META-INF, true
            target/classes,          src/test/resources/META-INF, false
            """)
    void aBeansXmlCountsBeforeItIsPackaged(String classes, String directory, boolean counts, @TempDir Path module)
            throws IOException {
        Files.writeString(
                Files.createDirectories(module.resolve(directory)).resolve("beans.xml"),
                "<beans bean-discovery-mode='all'/>");
        List<URL> found = SourceTree.beansXmlFor(Files.createDirectories(module.resolve(classes)));

        assertThat(new BeanRules(Unscoped.class, found).isDiscovered()).isEqualTo(counts);
    }

    @Stereotype
    @Retention(RUNTIME)
    @interface Service {}

    @Service
    static class Stereotyped {
        @Durable
        void on(@Observes Ping ping) {}
    }

    @Vetoed
    static class Retired extends Stereotyped {}

    @Dependent
    @Alternative
    static class Unselected extends Stereotyped {}

    @Test
    void whatIsLeftOutOnPurposeIsNotRefused() {
        var application = Application.of(Stereotyped.class, Retired.class, Unselected.class)
                .setting("outbox.worker.enabled", "false");
        try (var node = OutboxNode.start(application)) {
            node.fire(new Ping(1));

            assertThat(node.outbox().dispatch()).singleElement().matches(result -> result.delivered() == 1);
        }
    }
}
