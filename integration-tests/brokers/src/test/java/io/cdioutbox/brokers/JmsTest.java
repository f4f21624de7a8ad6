package io.cdioutbox.brokers;

import static io.cdioutbox.brokers.Jvm.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cdioutbox.BrokerMessage;
import io.cdioutbox.UnreadableMessage;
import io.cdioutbox.jms.JmsMessages;
import io.cdioutbox.testing.Application;
import io.cdioutbox.testing.OutboxNode;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.DeliveryMode;
import jakarta.jms.JMSException;
import jakarta.jms.Queue;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.apache.activemq.artemis.jms.client.ActiveMQConnectionFactory;
import org.apache.activemq.artemis.jms.client.ActiveMQQueue;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class JmsTest extends BrokerContract<Artemis> {
    JmsTest() throws IOException {
        super(new Artemis(Jvm.freeAddress()));
    }

    @Test
    void aMessageIsPersistentAndInTheGroupOfItsKey() throws JMSException {
        try (var node = OutboxNode.start(broker.publishingTo("groups"))) {
            node.fire(new OrderPlaced(1, "ann", "pen"));
            eventually().until(() -> waiting(node) == 0);
        }

        assertThat(broker.messages("groups")).isNotEmpty().allSatisfy(message -> {
            assertThat(message.getJMSDeliveryMode()).isEqualTo(DeliveryMode.PERSISTENT);
            assertThat(message.getStringProperty("JMSXGroupID")).isEqualTo("ann");
        });
    }

    @Test
    void aFileGivesTheProviderFurtherOptions(@TempDir Path directory) throws Exception {
        Path file = Files.writeString(directory.resolve("jndi.properties"), """
                queue.alias=from-file
                java.naming.provider.url=the setting wins
                """);
        try (var node = OutboxNode.start(broker.publishingTo("unused")
                .setting("outbox.publish.destinations", OrderPlaced.class.getName() + "=jms:alias")
                .setting("outbox.jms.jndi.options-file", file.toString()))) {
            node.fire(OrderPlaced.of(1));
            eventually().until(() -> waiting(node) == 0);
        }

        assertThat(Orders.in(broker.read("from-file"))).containsExactly(OrderPlaced.of(1));
    }

    @Test
    void onlyTextIsReadFromAMessage() throws JMSException {
        try (var connections = new ActiveMQConnectionFactory("tcp://" + broker.address());
                var jms = connections.createContext()) {
            var bytes = jms.createBytesMessage();
            bytes.writeBytes("{\"product\":\"€\"}".getBytes(UTF_8));
            bytes.setIntProperty("ce_dataversion", 2);
            bytes.setStringProperty("other", "left out");
            bytes.reset();

            assertThat(JmsMessages.from(bytes))
                    .isEqualTo(new BrokerMessage(Map.of("dataversion", "2"), "{\"product\":\"€\"}"));
            assertThatThrownBy(() -> JmsMessages.from(jms.createObjectMessage("an object")))
                    .isInstanceOf(UnreadableMessage.class)
                    .hasMessageContaining("TextMessage or a BytesMessage");
        }
    }

    @Test
    void aRelayThatWasCopiedFromTheFirstManualStillWorks() throws JMSException {
        try (var connections = new ActiveMQConnectionFactory("tcp://" + broker.address());
                var node = OutboxNode.start(Application.of(JmsRelay.class)
                        .bean(ConnectionFactory.class, connections)
                        .bean(Queue.class, new ActiveMQQueue("relayed")))) {
            node.fire(new OrderPlaced(1, "ann", "pen"), new OrderPlaced(2, "ann", "ink"));
            eventually().until(() -> waiting(node) == 0);
        }

        assertThat(broker.messages("relayed"))
                .extracting(message -> message.getBody(String.class))
                .satisfiesExactly(first -> assertThat(first).contains("pen"), second -> assertThat(second)
                        .contains("ink"));
    }
}
