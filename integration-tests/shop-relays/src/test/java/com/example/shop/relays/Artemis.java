package com.example.shop.relays;

import static java.util.Objects.requireNonNull;

import io.cdioutbox.testing.Application;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.Queue;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.activemq.artemis.core.config.impl.ConfigurationImpl;
import org.apache.activemq.artemis.core.server.JournalType;
import org.apache.activemq.artemis.core.server.embedded.EmbeddedActiveMQ;
import org.apache.activemq.artemis.jms.client.ActiveMQConnectionFactory;
import org.apache.activemq.artemis.jms.client.ActiveMQQueue;

/** An Artemis with a journal, reached over TCP. It makes a queue at its first use. */
final class Artemis implements Broker {
    private static final String END = "end";

    private final String url = "tcp://" + Broker.freeAddress();
    private final Queue orders = new ActiveMQQueue("orders");
    private final Path directory;
    private EmbeddedActiveMQ server;

    Artemis(Path directory) throws IOException {
        this.directory = directory;
    }

    @Override
    public void start() throws Exception {
        var configuration = new ConfigurationImpl();
        configuration.setBrokerInstance(directory.toFile());
        configuration.addAcceptorConfiguration("tcp", url);
        configuration.setSecurityEnabled(false);
        configuration.setJMXManagementEnabled(false);
        configuration.setJournalType(JournalType.NIO);
        configuration.setJournalDatasync(false);
        configuration.setMaxDiskUsage(-1); // By default it blocks producers on a disk that is 90% full.
        server = new EmbeddedActiveMQ().setConfiguration(configuration).start();
    }

    @Override
    public void stop() throws Exception {
        server.stop();
    }

    @Override
    public Application relay() {
        // By default a cut call takes 30 seconds to fail, and each refused connection holds the factory for 2.
        var connections = new ActiveMQConnectionFactory(url + "?callTimeout=1500&retryInterval=10");
        return Application.of(JmsRelay.class)
                .bean(ConnectionFactory.class, connections)
                .bean(Queue.class, orders);
    }

    @Override
    public List<Received> read() throws JMSException {
        var received = new ArrayList<Received>();
        try (var connections = new ActiveMQConnectionFactory(url);
                var jms = connections.createContext();
                var consumer = jms.createConsumer(orders)) {
            // The queue's own count is wrong while messages move to a consumer, so a last message marks the end.
            jms.createProducer().setJMSType(END).send(orders, "");
            for (Message message = next(consumer); !END.equals(message.getJMSType()); message = next(consumer)) {
                received.add(new Received(
                        message.getStringProperty("deliveryId"),
                        message.getJMSType(),
                        message.getStringProperty("JMSXGroupID"),
                        message.getBody(String.class)));
            }
        }
        return received;
    }

    private static Message next(JMSConsumer consumer) {
        return requireNonNull(consumer.receive(120_000), "The last message did not arrive");
    }
}
