package io.cdioutbox.weld;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cdioutbox.Delivery;
import io.cdioutbox.Durable;
import io.cdioutbox.Filter;
import io.cdioutbox.OrderingKey;
import io.cdioutbox.Outbox;
import io.cdioutbox.Store;
import io.cdioutbox.StoreId;
import io.cdioutbox.testing.Application;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Event;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.inject.Default;
import jakarta.inject.Inject;
import jakarta.transaction.Transactional;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;

/** The default store is PostgreSQL, and billing is H2. Neither is XA. */
class StoresTest extends OnPostgres {
    private static final StoreId BILLING = StoreId.named("billing");

    record OrderPlaced(@OrderingKey String customer, int number) {}

    record InvoiceSent(int number) {}

    @ApplicationScoped
    static class Billing {
        @Inject
        @Store("billing")
        DataSource database;

        @Inject
        @Store("billing")
        Event<InvoiceSent> sentFromOutside;

        @Inject
        Event<InvoiceSent> sent;

        @Inject
        Script script;

        @Durable(store = "billing")
        void invoice(@Observes OrderPlaced event, Delivery delivery) throws SQLException {
            script.called("invoice " + event.number());
            script.see(delivery);
            execute("INSERT INTO invoice (number) VALUES (" + event.number() + ")");
            sent.fire(new InvoiceSent(event.number()));
            script.act("invoice " + event.number());
        }

        @Durable
        void onSent(@Observes @Default InvoiceSent event, Delivery delivery) {
            script.called("sent " + event.number() + " in " + delivery.store().name());
        }

        @Transactional
        void send(int number) {
            sentFromOutside.fire(new InvoiceSent(number));
        }

        void execute(String sql) throws SQLException {
            try (var connection = database.getConnection();
                    var statement = connection.createStatement()) {
                statement.execute(sql);
            }
        }

        List<Integer> invoices() throws SQLException {
            try (var connection = database.getConnection();
                    var statement = connection.createStatement();
                    var rows = statement.executeQuery("SELECT number FROM invoice ORDER BY position")) {
                var numbers = new ArrayList<Integer>();
                while (rows.next()) {
                    numbers.add(rows.getInt(1));
                }
                return numbers;
            }
        }
    }

    private Billing startBilling(Application application) throws SQLException {
        var billing = start(application.store("billing")).bean(Billing.class);
        billing.execute("CREATE TABLE invoice (position bigint GENERATED ALWAYS AS IDENTITY, number int)");
        return billing;
    }

    @Test
    void anEventCrossesToItsHandlersStoreAndIsWrittenOnceInOrder() throws SQLException {
        script.fail("invoice 7", 2);
        var billing = startBilling(working(Billing.class));

        node.fire(
                IntStream.range(0, 300).mapToObj(n -> new OrderPlaced("ada", n)).toArray());

        await().until(() -> script.calls("sent 299 in billing") == 1);
        assertThat(billing.invoices()).isEqualTo(IntStream.range(0, 300).boxed().toList());
        awaitEmpty();
    }

    @Test
    void aDispatchFollowsAnEventAcrossAndKeepsItsId() throws SQLException {
        var billing = startBilling(manual(Billing.class));
        node.fire(new OrderPlaced("ada", 1));
        String id = waiting().get(0).event().id();

        outbox.dispatch();

        assertThat(billing.invoices()).containsExactly(1);
        assertThat(script.seen(Delivery.class)).singleElement().satisfies(delivery -> {
            assertThat(delivery.id()).isEqualTo(id);
            assertThat(delivery.store()).isEqualTo(BILLING);
            assertThat(delivery.attempt()).isOne();
        });
    }

    @Test
    void theQualifierChoosesTheStoreAndHidesTheEventFromNoObserver() throws SQLException {
        var billing = startBilling(manual(Billing.class));

        billing.send(4);

        assertThat(waiting()).isEmpty();
        Outbox inBilling = outbox.in(BILLING);
        assertThat(inBilling.waiting(Filter.all()).count()).isOne();
        assertThat(inBilling.statistics().store()).isEqualTo(BILLING);
        inBilling.dispatch();
        assertThat(script.calls()).containsExactly("sent 4 in billing");
    }

    @Test
    void aTransactionThatWouldNeedXaIsToldOfBothDataSources() throws SQLException {
        var billing = startBilling(manual(Billing.class));

        assertThatThrownBy(() -> node.transaction(() -> {
                    node.fire(new OrderPlaced("ada", 1));
                    billing.send(1);
                }))
                .hasMessageContainingAll("the pool of billing", "the node's pool", "@Durable(store");
        assertThat(waiting()).isEmpty();
    }

    @ApplicationScoped
    static class Misspelt {
        @Inject
        @Store("biling")
        Outbox outbox;

        @Durable(store = "biling")
        void invoice(@Observes OrderPlaced event) {}

        void watch(@Observes @Store("billing") InvoiceSent event) {}
    }

    @Test
    void aMisspeltStoreAndAQualifiedObserverFailTheDeployment() {
        assertThatThrownBy(() -> start(manual(Misspelt.class).store("billing")))
                .hasMessageContainingAll(
                        "Misspelt#outbox: There is no store \"biling\". The stores are [default, billing]",
                        "Misspelt#invoice(OrderPlaced): There is no store",
                        "Misspelt#watch: @Store only chooses");
    }
}
