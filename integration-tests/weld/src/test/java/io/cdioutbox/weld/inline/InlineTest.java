package io.cdioutbox.weld.inline;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.cdioutbox.Durable;
import io.cdioutbox.Inline;
import io.cdioutbox.InlineFailure;
import io.cdioutbox.weld.CapturedLog;
import io.cdioutbox.weld.Journal;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Event;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.inject.literal.NamedLiteral;
import jakarta.enterprise.inject.spi.BeanManager;
import jakarta.inject.Inject;
import jakarta.transaction.Transactional;
import jakarta.transaction.UserTransaction;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.Test;

/** When inline observers run, and who hears of their failure. */
class InlineTest extends WithInlineObservers {

    public record Audited(String product) {}

    @ApplicationScoped
    static class PriceCache {
        final Map<String, Integer> prices = new ConcurrentHashMap<>(Map.of("tea", 3));

        @Inline
        void evict(@Observes PriceChanged event) {
            prices.remove(event.product());
        }

        Map<String, Integer> prices() {
            return prices;
        }
    }

    @ApplicationScoped
    static class Audit {
        @Inject
        Journal journal;

        @Inject
        Event<Audited> audited;

        @Inline
        @Transactional
        void write(@Observes PriceChanged event) {
            journal.write("inline " + event.product());
            audited.fire(new Audited(event.product()));
        }

        @Inline
        void note(@Observes Audited event, Calls calls) {
            calls.all.add("audited " + event.product());
        }

        @Durable
        void publish(@Observes Audited event) {
            journal.write("durable " + event.product());
        }
    }

    @ApplicationScoped
    static class OwnAudit extends Audit {
        @Transactional
        void change(Event<Object> events) {
            events.fire(new PriceChanged("tea"));
        }
    }

    @Test
    void anObserverHasItsInterceptorsWhenItsOwnBeanFired() {
        startIn("fail-fast", OwnAudit.class);
        node.bean(OwnAudit.class).change(node.bean(BeanManager.class).getEvent());
        outbox.dispatch();

        assertThat(written()).containsExactly("inline tea", "durable tea");
    }

    @Test
    void observersRunAfterTheCommitByEventAndPriorityAndStoreNothing() {
        startIn("fail-fast", Three.class, PriceCache.class);
        var tea = new PriceChanged("tea");

        node.transaction(() -> {
            node.fire(tea, tea);
            node.bean(Prices.class).changed.select(NamedLiteral.of("urgent")).fire(new PriceChanged("milk"));
            assertThat(calls.all).isEmpty();
        });

        assertThat(calls.all)
                .containsExactly(
                        "1 tea",
                        "2 tea",
                        "3 tea",
                        "1 tea",
                        "2 tea",
                        "3 tea",
                        "1 milk",
                        "2 milk",
                        "3 milk",
                        "urgent milk");
        assertThat(node.bean(PriceCache.class).prices()).isEmpty();
        assertThat(waiting()).isEmpty();
    }

    @Test
    void aRollbackRunsNothing() throws Exception {
        startIn("fail-fast", Three.class);
        var transaction = node.bean(UserTransaction.class);

        transaction.begin();
        node.fire(new PriceChanged("before"));
        transaction.setRollbackOnly();
        node.bean(Prices.class).changed.fire(new PriceChanged("after"));
        transaction.rollback();
        // The journal's constraint is checked only by the commit.
        assertThatThrownBy(() -> node.transaction(() -> {
                    node.fire(new PriceChanged("refused"));
                    write("twice");
                    write("twice");
                }))
                .isNotInstanceOf(InlineFailure.class);

        assertThat(calls.all).isEmpty();
    }

    @Test
    void aUserTransactionsCommitLogsTheFailureAndReturns() throws Exception {
        startIn("continue", Three.class);
        var transaction = node.bean(UserTransaction.class);

        try (var log = new CapturedLog()) {
            transaction.begin();
            node.fire(new PriceChanged("bad"));
            transaction.commit();

            assertThat(log.messages()).anyMatch(line -> line.contains("Three#second") && line.contains("out of order"));
        }
        assertThat(calls.all).containsExactly("1 bad", "2 bad", "3 bad");
    }

    @Test
    void aCheckedExceptionThatCommitsCarriesTheFailure() {
        startIn("fail-fast", Three.class);

        var thrown = catchThrowableOfType(
                IOException.class, () -> node.bean(Prices.class).changeAndComplain("bad"));

        assertThat(thrown.getSuppressed()).singleElement().isInstanceOf(InlineFailure.class);
    }

    @Test
    void withoutATransactionObserversRunAtOnce() {
        startIn("continue", Three.class);

        assertThatThrownBy(() -> node.bean(Prices.class).changed.fire(new PriceChanged("bad")))
                .isInstanceOf(InlineFailure.class);

        assertThat(calls.all).containsExactly("1 bad", "2 bad", "3 bad");
    }

    @Test
    void aTransactionalObserverGetsATransactionOfItsOwnAfterAnyKindOfCommit() throws Exception {
        startIn("fail-fast", Audit.class);
        var transaction = node.bean(UserTransaction.class);

        node.fire(new PriceChanged("required"));
        transaction.begin();
        node.fire(new PriceChanged("by hand"));
        transaction.commit();
        transaction.begin();
        node.bean(Prices.class).changeApart("nested");
        assertThat(calls.all).containsExactly("audited required", "audited by hand", "audited nested");
        transaction.rollback();
        outbox.dispatch();

        assertThat(written())
                .containsExactlyInAnyOrder(
                        "inline required",
                        "inline by hand",
                        "inline nested",
                        "durable required",
                        "durable by hand",
                        "durable nested");
    }
}
