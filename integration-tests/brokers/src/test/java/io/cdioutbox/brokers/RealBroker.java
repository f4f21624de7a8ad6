package io.cdioutbox.brokers;

import io.cdioutbox.Outbox;
import io.cdioutbox.testing.Application;
import io.cloudevents.CloudEvent;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** A broker at an address. It makes a topic or a queue at its first use. */
interface RealBroker {
    String address();

    /** Its process, which keeps the address and the messages across restarts. */
    Jvm process(Path directory) throws IOException;

    /** An application that publishes {@link OrderPlaced} to this topic or queue, and soon notices an outage. */
    Application publishingTo(String name);

    /** What the topic or queue holds, as the CloudEvents SDK reads it. */
    List<CloudEvent> read(String name) throws Exception;

    /** Passes each message to {@link Outbox#receive}, until something fails. */
    void consume(String name, Outbox outbox) throws Exception;

    static RealBroker of(String kind, String address) {
        return kind.equals(Kafka.class.getName()) ? new Kafka(address) : new Artemis(address);
    }

    static Application publishing(String destination) {
        return Application.of()
                .setting("outbox.publish.destinations", OrderPlaced.class.getName() + "=" + destination)
                .setting("outbox.retry.initial-delay", "100ms")
                .setting("outbox.retry.max-delay", "500ms");
    }
}
