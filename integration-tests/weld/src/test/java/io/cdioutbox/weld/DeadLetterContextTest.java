package io.cdioutbox.weld;

import static org.assertj.core.api.Assertions.assertThat;

import io.cdioutbox.ContextPropagator;
import io.cdioutbox.DeadLettered;
import io.cdioutbox.DeliveryFailed;
import io.cdioutbox.Durable;
import io.cdioutbox.Filter;
import io.cdioutbox.PermanentFailure;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.context.Dependent;
import jakarta.enterprise.context.RequestScoped;
import jakarta.enterprise.context.control.RequestContextController;
import jakarta.enterprise.event.Observes;
import java.lang.reflect.Proxy;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import javax.sql.DataSource;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Most tests run with a tenant that is kept on the thread, and with one that is kept in the request. */
class DeadLetterContextTest extends OnPostgres {
    private static final ThreadLocal<String> ON_THREAD = new ThreadLocal<>();
    private static volatile String closedTenant;

    private Tenant tenant;

    abstract static class Tenant implements ContextPropagator {
        abstract String get();

        abstract void set(String name);

        @Override
        public Map<String, String> capture() {
            return get() == null ? Map.of() : Map.of("tenant", get());
        }

        void enter(Map<String, String> headers) {
            if (headers.containsKey("tenant")) {
                if (headers.get("tenant").equals(closedTenant)) {
                    throw new Script.Refused("no such tenant");
                }
                set(headers.get("tenant"));
            }
        }
    }

    @ApplicationScoped
    static class OnThread extends Tenant {
        @Override
        String get() {
            return ON_THREAD.get();
        }

        @Override
        void set(String name) {
            ON_THREAD.set(name);
        }

        @Override
        public Restored restore(Map<String, String> headers) {
            enter(headers);
            return ON_THREAD::remove;
        }
    }

    @RequestScoped
    static class InRequest extends Tenant {
        private String name;

        @Override
        String get() {
            return name;
        }

        @Override
        void set(String name) {
            this.name = name;
        }

        @Override
        public Restored restore(Map<String, String> headers) {
            enter(headers);
            return () -> {};
        }
    }

    @Dependent
    static class Observers {
        void failed(@Observes DeliveryFailed failed, Tenant tenant, Script script) {
            script.see("failed for " + tenant.get());
        }

        void plain(@Observes DeadLettered dead, Tenant tenant, Script script) {
            script.see(dead.key() + " for " + tenant.get());
        }

        @Durable(queue = "compensations")
        void durable(@Observes DeadLettered dead, Tenant tenant, Journal journal) {
            journal.handle(dead.key() + " for " + tenant.get());
        }
    }

    @AfterEach
    void forget() {
        ON_THREAD.remove();
        closedTenant = null;
    }

    @ParameterizedTest
    @ValueSource(classes = {OnThread.class, InRequest.class})
    void anEventThatFailsForGoodIsToldInItsOwnContext(Class<? extends Tenant> kind) {
        startWith(kind);
        script.on("text", () -> {
            throw new PermanentFailure("no");
        });
        as("acme", () -> node.fire(new Step("a", "text")));

        outbox.dispatch(Steps.QUEUE);
        outbox.dispatch("compensations");

        assertThat(script.seen(String.class)).containsExactly("a for acme", "failed for acme");
        assertThat(written()).containsExactly("a for acme");
    }

    @ParameterizedTest
    @ValueSource(classes = {OnThread.class, InRequest.class})
    void whatIsSetAsideIsToldInItsOwnContextAndTheOperatorKeepsTheirs(Class<? extends Tenant> kind) {
        startWith(kind);
        as("acme", () -> node.fire(new Step("a", "text")));
        as(null, () -> node.fire(new Step("b", "text")));
        as("zenith", () -> node.fire(new Step("c", "text")));

        as("operations", () -> {
            outbox.waiting(Filter.all()).setAside();
            assertThat(tenant.get()).isEqualTo("operations");
        });
        outbox.dispatch("compensations");

        assertThat(script.seen(String.class)).containsExactly("a for acme", "b for null", "c for zenith");
        assertThat(written()).containsExactlyInAnyOrder("a for acme", "b for null", "c for zenith");
    }

    @ParameterizedTest
    @ValueSource(classes = {OnThread.class, InRequest.class})
    void aContextThatCannotBeRestoredStillReachesTheDurableObserver(Class<? extends Tenant> kind) {
        startWith(kind);
        as("acme", () -> node.fire(new Step("a", "text")));
        closedTenant = "acme";

        as("operations", () -> {
            assertThat(outbox.waiting(Filter.all()).setAside()).isEqualTo(1);
            assertThat(tenant.get()).isEqualTo("operations");
        });
        closedTenant = null;
        outbox.dispatch("compensations");

        assertThat(script.seen(String.class)).containsExactly("a for null");
        assertThat(written()).containsExactly("a for acme");
    }

    @Test
    void anEventIsBuriedThoughItsTenantHasAPoolOfItsOwn() {
        var tenantsPool = new AtomicReference<DataSource>();
        start(manual().setting("outbox.table-prefix", "unused_").wrapDataSource(pool -> {
            tenantsPool.set(pool);
            return pool;
        }));
        start(manual(Steps.class, Observers.class, OnThread.class)
                .wrapDataSource(pool -> (DataSource) Proxy.newProxyInstance(
                        getClass().getClassLoader(),
                        new Class<?>[] {DataSource.class},
                        (self, method, arguments) ->
                                method.invoke(ON_THREAD.get() == null ? pool : tenantsPool.get(), arguments))));
        tenant = node.bean(OnThread.class);
        script.on("text", () -> {
            throw new PermanentFailure("no");
        });

        as("acme", () -> node.fire(new Step("a", "text")));
        assertThat(outbox.waiting(Filter.all()).setAside()).isEqualTo(1);
        as("acme", () -> node.fire(new Step("b", "text")));
        outbox.dispatch(Steps.QUEUE);

        assertThat(deadLetters()).hasSize(2);
        assertThat(waiting()).hasSize(2);
    }

    private void startWith(Class<? extends Tenant> kind) {
        start(manual(Steps.class, Observers.class, kind));
        tenant = node.bean(kind);
    }

    private void as(String name, Runnable work) {
        var request = node.bean(RequestContextController.class);
        request.activate();
        try {
            tenant.set(name);
            work.run();
        } finally {
            ON_THREAD.remove();
            request.deactivate();
        }
    }
}
