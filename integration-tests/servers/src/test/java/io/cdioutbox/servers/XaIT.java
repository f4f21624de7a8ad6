package io.cdioutbox.servers;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cdioutbox.Outbox;
import io.cdioutbox.jms.JmsMessages;
import io.cdioutbox.servers.app.messaging.OrderListener;
import io.cdioutbox.servers.app.messaging.OrderPlaced;
import io.cdioutbox.servers.app.messaging.ReceivedOrders;
import io.cdioutbox.servers.app.messaging.RequestListener;
import io.cdioutbox.servers.harness.Application;
import io.cdioutbox.servers.harness.Stage;
import io.cdioutbox.servers.scenarios.InServer;
import io.cdioutbox.servers.scenarios.Scenarios;
import io.cdioutbox.servers.scenarios.TransactionScenarios;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSContext;
import jakarta.jms.Queue;
import jakarta.transaction.TransactionSynchronizationRegistry;
import jakarta.transaction.UserTransaction;
import java.lang.invoke.MethodHandles;
import java.util.List;
import java.util.stream.IntStream;
import org.jboss.arquillian.container.test.api.Deployment;
import org.jboss.shrinkwrap.api.Archive;
import org.jboss.shrinkwrap.api.ShrinkWrap;
import org.jboss.shrinkwrap.api.asset.StringAsset;
import org.jboss.shrinkwrap.api.spec.JavaArchive;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** An XA data source, with the server's message broker as a second resource. */
public class XaIT extends InServer implements TransactionScenarios {
    @Deployment
    public static Archive<?> application() {
        var application = new Application("xa").entitiesOn("jdbc/xa").tests(XaIT.class);
        if (Stage.WEB_ONLY) {
            return application.war();
        }
        return application
                .web(RequestListener.class, OrderListener.class, ReceivedOrders.class)
                .libraries(JmsMessages.class)
                .war()
                // As events often are, this one is in a jar that has no beans.
                .addAsLibrary(ShrinkWrap.create(JavaArchive.class, "events.jar").addClass(OrderPlaced.class))
                .addAsResource(XaIT.class.getResource("Unlisted.class"), "unlisted.bytes")
                .addAsWebInfResource(new StringAsset("""
                        <ejb-jar-bnd xmlns="http://websphere.ibm.com/xml/ns/javaee" version="1.1">
                          <message-driven name="RequestListener">
                            <jca-adapter activation-spec-binding-name="xa/RequestListener"
                                         destination-binding-name="jms/requests"/>
                          </message-driven>
                          <message-driven name="OrderListener">
                            <jca-adapter activation-spec-binding-name="xa/OrderListener"
                                         destination-binding-name="jms/orders"/>
                          </message-driven>
                        </ejb-jar-bnd>"""), "ibm-ejb-jar-bnd.xml");
    }

    @Override
    public String dataSourceName() {
        return "jdbc/xa";
    }

    @Test
    @Tag("jms")
    void deliversWhatAMessageDrivenBeanCommits() throws Exception {
        String topic = newTopic();
        ConnectionFactory broker = Scenarios.lookUp("java:comp/DefaultJMSConnectionFactory");
        Queue requests = Scenarios.lookUp(RequestListener.QUEUE);
        notebook().inTransaction(entities -> {
            notebook().say(topic, "sent");
            try (JMSContext session = broker.createContext()) {
                session.createProducer().send(requests, topic);
            }
        });
        awaitNotes(topic, "sent", "redelivered true");
    }

    @Test
    @Tag("jms")
    void publishesToTheServersBrokerAndReceivesInOrder() {
        List<String> customers = List.of(newTopic(), newTopic());
        String[] products = IntStream.range(0, 20)
                .mapToObj(n -> n == 5 ? ReceivedOrders.FAILS_TWICE : "product " + n)
                .toArray(String[]::new);
        String destination = "jms:java:global/jms/orders(" + OrderPlaced.class.getName() + ")";
        notebook().inTransaction(entities -> {
            for (String product : products) {
                customers.forEach(customer -> bean(Outbox.class)
                        .event(new OrderPlaced(customer, product))
                        .onlyFor(destination)
                        .fire());
            }
        });
        customers.forEach(customer -> awaitNotes(customer, products));

        // A plain fire reaches the observer at once, and again through the broker.
        String customer = newTopic();
        commit(new OrderPlaced(customer, "plain"));
        awaitNotes(customer, "plain", "plain");
    }

    @Test
    @Tag("jms")
    void refusesAPublishedClassThatTheDeploymentDidNotFind() throws Exception {
        Object event;
        try (var bytes = XaIT.class.getResourceAsStream("/unlisted.bytes")) {
            event = MethodHandles.lookup()
                    .defineClass(bytes.readAllBytes())
                    .getDeclaredConstructor()
                    .newInstance();
        }
        TransactionSynchronizationRegistry registry = Scenarios.lookUp("java:comp/TransactionSynchronizationRegistry");
        UserTransaction transaction = Scenarios.lookUp("java:comp/UserTransaction");
        transaction.begin();
        try {
            assertThatThrownBy(() -> fire(event))
                    .hasMessageContainingAll("Unlisted is @Published", "outbox.publish.destinations");
            assertThat(registry.getRollbackOnly()).isTrue();
        } finally {
            transaction.rollback();
        }
    }
}
