package io.cdioutbox.weld;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cdioutbox.ContextPropagator;
import io.cdioutbox.Durable;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.context.Dependent;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.inject.Alternative;
import jakarta.enterprise.inject.Produces;
import jakarta.enterprise.inject.Specializes;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** A specialized bean and an alternative that is not selected take no part, as for any observer. */
class DisabledBeansTest extends OnPostgres {

    @ApplicationScoped
    static class Billing {
        @Durable
        void on(@Observes Step step, Journal journal) {
            journal.handle(getClass().getSimpleName() + ' ' + step.text());
        }
    }

    @Specializes
    @ApplicationScoped
    static class Inheriting extends Billing {}

    @Specializes
    @ApplicationScoped
    static class Overriding extends Inheriting {
        @Durable
        @Override
        void on(@Observes Step step, Journal journal) {
            journal.handle("override " + step.text());
        }

        @Durable
        void also(@Observes Note note) {}
    }

    @Test
    void aSpecializingBeanTakesTheBacklogOverAndHandsItBack() {
        start(manual(Billing.class));
        node.fire(new Step("k", "a"));

        redeploy(manual(Billing.class, Inheriting.class));
        node.fire(new Step("k", "b"));
        outbox.dispatch();
        node.fire(new Step("k", "c"));

        redeploy(manual(Billing.class, Inheriting.class, Overriding.class));
        outbox.dispatch();
        node.fire(new Step("k", "d"));

        redeploy(manual(Billing.class));
        outbox.dispatch();

        assertThat(written()).containsExactly("Inheriting a", "Inheriting b", "override c", "Billing d");
    }

    @Test
    void aHandlerThatASpecializingBeanAddsHasItsOwnNameAndSharesTheQueue() {
        start(manual(Billing.class, Inheriting.class, Overriding.class));

        node.fire(new Note("a"));

        assertThat(waiting()).singleElement().satisfies(waiting -> {
            assertThat(waiting.event().handler()).isEqualTo(Overriding.class.getName() + "#also(Note)");
            assertThat(waiting.event().queue()).isEqualTo(Billing.class.getName());
        });
    }

    @ApplicationScoped
    static class Plain {}

    @Specializes
    @ApplicationScoped
    static class FirstToHandle extends Plain {
        @Durable
        void on(@Observes Note note) {}
    }

    @Test
    void aSpecializedBeanWithNoHandlerLendsNoName() {
        start(manual(Plain.class, FirstToHandle.class));

        node.fire(new Note("a"));

        assertThat(waiting().get(0).event().handler()).isEqualTo(FirstToHandle.class.getName() + "#on(Note)");
        assertThat(waiting().get(0).event().queue()).isEqualTo(FirstToHandle.class.getName());
    }

    @Specializes
    @ApplicationScoped
    static class Forgetful extends Billing {
        @Override
        void on(@Observes Step step, Journal journal) {}
    }

    @Test
    void aSpecializingBeanMayNotDropAHandlerInSilence() {
        assertThatThrownBy(() -> start(manual(Billing.class, Forgetful.class)))
                .hasMessageContaining("Forgetful#on: it overrides a @Durable method")
                .hasMessageNotContaining("Put @Observes");
    }

    @Alternative
    @Specializes
    @ApplicationScoped
    static class Mock extends Billing {}

    @Test
    void anAlternativeHandlesEventsOnlyWhereItIsSelected() {
        start(manual(Billing.class, Mock.class));
        node.fire(new Step("k", "a"));
        outbox.dispatch();

        redeploy(manual(Billing.class, Mock.class).weld(weld -> weld.selectAlternatives(Mock.class)));
        node.fire(new Step("k", "b"));
        outbox.dispatch();

        assertThat(written()).containsExactly("Billing a", "Mock b");
    }

    @Dependent
    static class Signing implements ContextPropagator {
        @Override
        public Map<String, String> capture() {
            return Map.of(getClass().getSimpleName(), "yes");
        }

        @Override
        public Restored restore(Map<String, String> headers) {
            return () -> {};
        }
    }

    @Dependent
    @Specializes
    static class Special extends Signing {}

    @Dependent
    @Alternative
    static class Unselected extends Signing {
        @Produces
        ContextPropagator another() {
            return new Signing();
        }
    }

    @Test
    void aPlugInThatIsNotEnabledIsNotUsed() {
        start(manual(Notes.class, Signing.class, Special.class, Unselected.class));

        node.fire(new Note("a"));

        assertThat(waiting().get(0).event().headers()).containsOnlyKeys("Special");
    }
}
