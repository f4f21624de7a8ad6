package io.cdioutbox.brokers;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.cdioutbox.Outbox;
import io.cdioutbox.jms.JmsMessages;
import io.cdioutbox.testing.Application;
import io.cloudevents.CloudEvent;
import io.cloudevents.core.builder.CloudEventBuilder;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import java.io.File;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Enumeration;
import java.util.List;
import org.apache.activemq.artemis.core.config.impl.ConfigurationImpl;
import org.apache.activemq.artemis.core.server.JournalType;
import org.apache.activemq.artemis.core.server.embedded.EmbeddedActiveMQ;
import org.apache.activemq.artemis.jms.client.ActiveMQConnectionFactory;
import org.apache.activemq.artemis.jndi.ActiveMQInitialContextFactory;

/** An Artemis with a journal, reached over TCP. */
record Artemis(String address) implements RealBroker {
    private static final String END = "end";

    public static void main(String[] arguments) throws Exception {
        var configuration = new ConfigurationImpl();
        configuration.setBrokerInstance(new File(arguments[1]));
        configuration.addAcceptorConfiguration("tcp", "tcp://" + arguments[0]);
        configuration.setSecurityEnabled(false);
        configuration.setJMXManagementEnabled(false);
        configuration.setJournalType(JournalType.NIO);
        configuration.setJournalDatasync(false); // What it has written survives a kill all the same.
        configuration.setJournalBufferTimeout_NIO(100_000); // Nanoseconds. By default each send waits for 3 ms.
        configuration.setMaxDiskUsage(-1); // By default it blocks producers on a disk that is 90% full.
        var server = new EmbeddedActiveMQ().setConfiguration(configuration).start();
        Jvm.serve();
        server.stop();
        System.exit(0);
    }

    @Override
    public Jvm process(Path directory) {
        return new Jvm(Artemis.class, address, directory.toString());
    }

    /** By default a cut call takes 30 seconds to fail, and each refused connection holds the factory for 2. */
    String url() {
        return "tcp://" + address + "?callTimeout=1500&retryInterval=10";
    }

    @Override
    public Application publishingTo(String queue) {
        return RealBroker.publishing("jms:dynamicQueues/" + queue)
                .setting("outbox.jms.jndi.factory", ActiveMQInitialContextFactory.class.getName())
                .setting("outbox.jms.jndi.url", url());
    }

    @Override
    public List<CloudEvent> read(String queue) throws JMSException {
        var events = new ArrayList<CloudEvent>();
        for (Message message : messages(queue)) {
            events.add(cloudEventOf(message));
        }
        return events;
    }

    /** The SDK has no binding for JMS, but its builder parses and checks each attribute. */
    private static CloudEvent cloudEventOf(Message message) throws JMSException {
        var event = CloudEventBuilder.fromSpecVersion(
                io.cloudevents.SpecVersion.parse(message.getStringProperty("ce_specversion")));
        for (Enumeration<?> names = message.getPropertyNames(); names.hasMoreElements(); ) {
            String name = (String) names.nextElement();
            if (name.startsWith("ce_") && !name.equals("ce_specversion")) {
                event.withContextAttribute(name.substring("ce_".length()), message.getStringProperty(name));
            }
        }
        return event.withData(message.getBody(String.class).getBytes(UTF_8)).build();
    }

    /** Takes all messages from a queue. */
    List<Message> messages(String name) throws JMSException {
        var messages = new ArrayList<Message>();
        try (var connections = new ActiveMQConnectionFactory("tcp://" + address);
                var jms = connections.createContext();
                var consumer = jms.createConsumer(jms.createQueue(name))) {
            // The queue's own count is wrong while messages move to a consumer, so a last message marks the end.
            jms.createProducer().setJMSType(END).send(jms.createQueue(name), "");
            for (Message message = next(consumer); !END.equals(message.getJMSType()); message = next(consumer)) {
                messages.add(message);
            }
        }
        return messages;
    }

    private static Message next(JMSConsumer consumer) {
        return requireNonNull(consumer.receive(120_000), "No further message has arrived");
    }

    @Override
    public void consume(String queue, Outbox outbox) throws JMSException {
        try (var connections = new ActiveMQConnectionFactory(url());
                var jms = connections.createContext(JMSContext.CLIENT_ACKNOWLEDGE);
                var consumer = jms.createConsumer(jms.createQueue(queue))) {
            while (true) {
                Message message = next(consumer);
                outbox.receive(JmsMessages.from(message), OrderPlaced.class);
                message.acknowledge();
            }
        }
    }
}
