package io.cdioutbox.servers.scenarios;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cdioutbox.Filter;
import io.cdioutbox.Outbox;
import io.cdioutbox.Store;
import io.cdioutbox.StoreId;
import io.cdioutbox.servers.app.stores.Accounts;
import io.cdioutbox.servers.app.stores.Accounts.Misplaced;
import io.cdioutbox.servers.app.stores.Accounts.Ordered;
import io.cdioutbox.servers.app.stores.Accounts.Sent;
import io.cdioutbox.servers.app.stores.Accounts.Visited;
import io.cdioutbox.servers.app.stores.Customers;
import io.cdioutbox.servers.app.stores.Invoice;
import jakarta.enterprise.inject.Default;
import jakarta.enterprise.inject.spi.CDI;
import jakarta.transaction.Synchronization;
import jakarta.transaction.TransactionSynchronizationRegistry;
import java.lang.reflect.Proxy;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Hashtable;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import javax.naming.InitialContext;
import javax.naming.NamingException;
import javax.sql.DataSource;
import org.assertj.core.api.AbstractThrowableAssert;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/**
 * Several stores. The default one is PostgreSQL and {@code billing} is H2, each with a persistence unit and without XA.
 * The store {@code audit} and the tenant acme are XA, and the tenant globex is not.
 */
public abstract class StoresSuite extends InServer {
    private static final Store BILLING = Store.Literal.of("billing");

    private final String topic = newTopic();

    @BeforeEach
    void createTables() throws Exception {
        for (String name : List.of("jdbc/main", "jdbc/billing", "jdbc/tenant-acme", "jdbc/tenant-globex")) {
            try (var connection = Scenarios.<DataSource>lookUp(name).getConnection();
                    var statement = connection.createStatement()) {
                statement.execute("""
                        CREATE TABLE IF NOT EXISTS invoice (
                          id varchar(99) PRIMARY KEY, topic varchar(99), body varchar(99),
                          written bigint GENERATED ALWAYS AS IDENTITY)""");
            }
        }
    }

    @Test
    void theQualifierChoosesTheStoreAndHidesTheEventFromNoObserver() {
        Accounts.Events events = accounts().events();
        Outbox outbox = bean(Outbox.class);
        assertSameObservers("injected", events.plain()::fire, events.billing()::fire);
        assertSameObservers("selected", events.plain()::fire, events.plain().select(BILLING)::fire);
        assertSameObservers("any", events.any()::fire, events.anyBilling()::fire);
        assertSameObservers("any selected", events.any()::fire, events.any().select(BILLING)::fire);
        assertSameObservers("urgent", events.urgent()::fire, events.urgentBilling()::fire);
        assertSameObservers(
                "urgent selected", events.urgent()::fire, events.urgent().select(BILLING)::fire);
        assertSameObservers("qualifiers", event -> outbox.event(event).fire(), event -> outbox.event(event)
                .qualifiers(BILLING)
                .fire());
        assertSameObservers(
                "outbox",
                event -> outbox.event(event).fire(),
                event -> accounts().billingOutbox().event(event).fire());
        assertSameObservers(
                "bean manager",
                events.plain()::fire,
                CDI.current().getBeanManager().getEvent().select(Sent.class, BILLING, Default.Literal.INSTANCE)::fire);
        assertThat(accounts().calls(topic + "injected with/plain")).containsExactlyInAnyOrder("all", "default");
        assertThat(accounts().calls(topic + "urgent with/plain")).containsExactlyInAnyOrder("all", "urgent");
    }

    private void assertSameObservers(String way, Consumer<Sent> without, Consumer<Sent> with) {
        accounts().inTransaction(() -> without.accept(new Sent(topic + way, way)));
        accounts().inTransaction(() -> with.accept(new Sent(topic + way + " with", way)));
        awaitCalls(topic + way, way + " in default");
        awaitCalls(topic + way + " with", way + " in billing");
        assertThat(accounts().calls(topic + way + " with/plain"))
                .as(way)
                .containsExactlyInAnyOrderElementsOf(accounts().calls(topic + way + "/plain"));
    }

    @Test
    void anAggregateFiresIntoTheStoreOfTheUnitThatSavesIt() throws Exception {
        Invoice invoice = new Invoice(topic, "billed");
        accounts().inTransaction(() -> accounts().billing().persist(invoice.send()));
        awaitCalls(topic, "billed in billing");
        assertThat(accounts().calls(topic + "/plain")).containsExactlyInAnyOrder("all", "default");

        accounts().inTransaction(() -> accounts().orders().persist(new Invoice(topic, "ordered").send()));
        awaitCalls(topic, "billed in billing", "ordered in default");

        Runnable unchanged =
                () -> accounts().billing().find(Invoice.class, invoice.id()).send();
        bean(Customers.class).as("globex", () -> accounts().inTransaction(unchanged));
        awaitCalls(topic, "billed in billing", "ordered in default", "billed in billing");
        assertThat(invoices("jdbc/billing")).containsExactly("billed");
        assertThat(invoices("jdbc/main")).containsExactly("ordered");
    }

    /** A transaction may have one data source without XA beside those with it. */
    @Test
    void anAggregateFiresIntoTheTenantThatSavedItThoughAnotherCommits() {
        Customers customers = bean(Customers.class);
        accounts()
                .inTransaction(() ->
                        customers.as("acme", () -> accounts().orders().persist(new Invoice(topic, "left").send())));
        awaitCalls(topic, "left in acme");

        try {
            accounts().inTransaction(() -> {
                accounts().orders().persist(new Invoice(topic, "before").send());
                customers.enter("acme");
            });
        } finally {
            customers.as("acme", () -> {});
        }
        awaitCalls(topic, "left in acme", "before in default");
    }

    @Test
    void aHandlerWritesToItsOwnStoreOnceAndInOrderAndFiresThere() throws Exception {
        commit(new Ordered(topic, "first"), new Ordered(topic, "fails once"));
        commit(new Ordered(topic, "last"));

        awaitCalls(topic, "first in billing", "fails once in billing", "last in billing");
        assertThat(invoices("jdbc/billing")).containsExactly("first", "fails once", "last");
        assertThat(invoices("jdbc/main")).isEmpty();
    }

    @Test
    void eachTenantsEventsStayInItsDatabase() throws Exception {
        bean(Customers.class).as("acme", () -> commit(new Visited(topic, "a")));
        awaitCalls(topic, "a in acme");
        bean(Customers.class).as("globex", () -> commit(new Visited(topic, "g")));
        awaitCalls(topic, "a in acme", "g in globex");

        assertThat(invoices("jdbc/tenant-acme")).containsExactly("a");
        assertThat(invoices("jdbc/tenant-globex")).containsExactly("g");
    }

    /** On Payara, a data source as JNDI gives it would insert this event in autocommit. */
    @Test
    void aTenantsEventIsRolledBackWithACommitThatFailsAfterItsInsert() throws Exception {
        TransactionSynchronizationRegistry registry = Scenarios.lookUp("java:comp/TransactionSynchronizationRegistry");
        Outbox outbox = bean(Outbox.class);
        var failing = new Synchronization() {
            @Override
            public void beforeCompletion() {
                fire(new Sent(topic, "rolled back"));
                outbox.statistics();
                registry.setRollbackOnly();
            }

            @Override
            public void afterCompletion(int status) {}
        };
        bean(Customers.class).as("globex", () -> {
            assertThatThrownBy(
                            () -> accounts().inTransaction(() -> registry.registerInterposedSynchronization(failing)))
                    .hasStackTraceContaining("RollbackException");
            commit(new Sent(topic, "committed"));
        });
        awaitCalls(topic, "committed in globex");
    }

    @Test
    @SuppressWarnings({"BanJNDI", "JdkObsolete"}) // The name is the server's own, and JNDI takes only a Hashtable.
    void aWrappedDataSourceIsRefusedWhereItIsUnsafeAndTheRemedyWorks() throws Exception {
        Customers customers = bean(Customers.class);
        if (System.getProperty("com.sun.aas.instanceRoot") != null) {
            customers.add("unsafe", wrapped(Scenarios.lookUp("jdbc/tenant-wrapped")));
            assertThatThrownBy(() -> customers.as("unsafe", () -> commit(new Sent(topic, "refused"))))
                    .hasMessageContaining("com.sun.enterprise.connectors.jndisuffix=__pm");
            customers.remove("unsafe");
            eventually(() -> assertThat(bean(Outbox.class).stores()).doesNotContain(StoreId.ofTenant("unsafe")));
        }
        var environment = new Hashtable<>(Map.of("com.sun.enterprise.connectors.jndisuffix", "__pm"));
        customers.add("safe", wrapped((DataSource) new InitialContext(environment).lookup("jdbc/tenant-wrapped")));

        customers.as("safe", () -> commit(new Sent(topic, "stored")));
        awaitCalls(topic, "stored in safe");
    }

    private static DataSource wrapped(DataSource dataSource) {
        return (DataSource) Proxy.newProxyInstance(
                StoresSuite.class.getClassLoader(),
                new Class<?>[] {DataSource.class},
                (self, method, arguments) -> method.invoke(dataSource, arguments));
    }

    @Test
    void aTransactionFiresIntoTwoXaStores() {
        accounts().inTransaction(() -> {
            accounts().events().plain().select(Store.Literal.of("audit")).fire(new Sent(topic, "1"));
            bean(Customers.class).as("acme", () -> fire(new Sent(topic, "2")));
        });
        eventually(() -> assertThat(accounts().calls(topic)).containsExactlyInAnyOrder("1 in audit", "2 in acme"));
    }

    @Test
    void aFireIntoASecondStoreIsExplained() throws Exception {
        assertNeedsXa(() -> {
                    fire(new Sent(topic, "lost"));
                    accounts().events().billing().fire(new Sent(topic, "lost"));
                })
                .hasMessageContainingAll("through jdbc/billing", "uses jdbc/main", "@Store");
        assertNeedsXa(() -> {
                    accounts().billing().persist(new Invoice(topic, "lost"));
                    accounts().billing().flush();
                    fire(new Sent(topic, "lost"));
                })
                .hasMessageContainingAll("through jdbc/main", "@Store");
        // Here JPA asks for its connection last, in the commit.
        assertNeedsXa(() -> {
                    accounts().billing().persist(new Invoice(topic, "lost"));
                    fire(new Sent(topic, "lost"));
                })
                .hasMessageContainingAll("through jdbc/main", "@Store");

        commit(new Sent(topic, "kept"));
        awaitCalls(topic, "kept in default");
        assertThat(invoices("jdbc/billing")).isEmpty();
    }

    @Test
    void aSelectionOrAPauseInASecondStoreIsExplained() {
        Outbox billing = accounts().billingOutbox();
        List<Runnable> calls = List.of(
                () -> billing.waiting(Filter.all()).count(),
                () -> billing.deadLetters(Filter.all()).list(),
                () -> billing.history(Filter.all()).count(),
                billing::statistics,
                () -> billing.pause("misplaced"));
        for (Runnable call : calls) {
            assertNeedsXa(() -> {
                        accounts().orders().persist(new Invoice(topic, "lost"));
                        accounts().orders().flush();
                        call.run();
                    })
                    .hasMessageContainingAll("cannot use jdbc/billing", "REQUIRES_NEW");
        }
    }

    /** Either data source may be the one that is refused, in the handler or in the commit. */
    @Test
    void aHandlerThatWritesToAnotherStoreIsToldToNameItAndUsesAnAttempt() throws Exception {
        for (var event : List.of(
                new Misplaced(topic + 1, true, false),
                new Misplaced(topic + 2, false, false),
                new Misplaced(topic + 3, true, true),
                new Misplaced(topic + 4, false, true))) {
            Outbox.DeadLetters letters =
                    bean(Outbox.class).deadLetters(Filter.all().queue("misplaced"));
            letters.discard();
            commit(event);

            eventually(() -> assertThat(letters.count()).isOne());
            assertThat(letters.list().get(0).lastFailure().trace())
                    .as(event.toString())
                    .contains("must use jdbc/main", "jdbc/billing", "@Durable(store = \"billing\")")
                    .doesNotContain("ARJUNA");
            assertThat(accounts().calls(event.topic())).containsExactly("called");
        }
    }

    private AbstractThrowableAssert<?, ?> assertNeedsXa(Runnable work) {
        return assertThatThrownBy(() -> accounts().inTransaction(work))
                .hasMessageContainingAll("jdbc/main", "jdbc/billing", "not both XA")
                .hasNoCause();
    }

    private void awaitCalls(String key, String... calls) {
        eventually(() -> assertThat(accounts().calls(key)).containsExactly(calls));
    }

    private List<String> invoices(String dataSource) throws SQLException, NamingException {
        try (var connection = Scenarios.<DataSource>lookUp(dataSource).getConnection();
                var query = connection.prepareStatement("SELECT body FROM invoice WHERE topic = ? ORDER BY written")) {
            query.setString(1, topic);
            var bodies = new ArrayList<String>();
            try (var rows = query.executeQuery()) {
                while (rows.next()) {
                    bodies.add(rows.getString(1));
                }
            }
            return bodies;
        }
    }

    private Accounts accounts() {
        return bean(Accounts.class);
    }
}
