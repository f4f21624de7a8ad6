package io.cdioutbox.testing;

import static java.lang.annotation.RetentionPolicy.RUNTIME;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cdioutbox.ContextPropagator;
import io.cdioutbox.Durable;
import io.cdioutbox.Inline;
import io.cdioutbox.spi.OutboxClock;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.context.Dependent;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.inject.Alternative;
import jakarta.enterprise.inject.Produces;
import jakarta.enterprise.inject.Stereotype;
import jakarta.enterprise.inject.Vetoed;
import jakarta.inject.Singleton;
import java.lang.annotation.Retention;
import java.time.Instant;
import java.util.Map;
import org.junit.jupiter.api.Test;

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
