package io.cdioutbox.brokers;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cdioutbox.Filter;
import io.cdioutbox.OrderingKey;
import io.cdioutbox.Published;
import io.cdioutbox.testing.Application;
import io.cdioutbox.testing.OutboxNode;
import java.io.IOException;
import java.io.InputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Each mistake is reported with its place and its remedy, and with no secret. No broker runs. */
class MistakesTest {
    @Published(to = "orders")
    record NoScheme() {}

    @Published(to = {})
    record Nowhere() {}

    @Published(to = "amqp:orders")
    record UnknownScheme() {}

    @Published(to = "kafka:orders")
    record NoAddress() {}

    @Published(to = "memory:orders")
    record Unstorable(InputStream content) {}

    @Published(to = "memory:orders")
    record TwoKeys(@OrderingKey String one, @OrderingKey String two) {}

    @Published(to = "memory:twice")
    interface Parent {}

    @Published(to = "memory:twice")
    record Child() implements Parent {}

    @Test
    void theDeploymentListsEveryBadDeclaration() {
        var application = Application.of(MistakesTest.class.getDeclaredClasses())
                .setting("outbox.publish.destinations", "com.shop.Gone=kafka:orders");

        assertThatThrownBy(() -> OutboxNode.start(application))
                .hasMessageContainingAll(
                        "NoScheme: @Published: \"orders\" is no destination",
                        "Nowhere: @Published has no destination",
                        "UnknownScheme (published to amqp:orders): no add-on sends to amqp",
                        "outbox.kafka.bootstrap.servers: it is not set",
                        "Unstorable",
                        "TwoKeys (published to memory:orders)",
                        "are both published to memory:twice",
                        "the application has no class com.shop.Gone");
    }

    @ParameterizedTest
    @CsvSource({
        "kafka:a b,kafka.acks,all,cannot be the name of a Kafka topic",
        "kafka:a,kafka.bootstrap.servers,localhost,needs a host and a port",
        "kafka:a,kafka.bootstrap-servers,localhost:1,The nearest valid key is outbox.kafka.bootstrap.servers",
        "kafka:a,kafka.acks,0,events could be lost",
        "kafka:a,kafka.linger.ms,soon,linger.ms",
        "kafka:a,kafka.partitioner.ignore.keys,TRUE,would lose their order",
        "kafka:a,kafka.partitioner.class,org.apache.kafka.clients.producer.RoundRobinPartitioner,lose their order",
        "kafka:a,kafka.delivery.timeout.ms,5000,Raise it to 30000",
        "kafka:a,kafka.transactional.id,shop,outside of Kafka's transactions",
        "kafka:a,kafka.value.serializer,com.shop.Avro,sends the stored text",
        "kafka:a,kafka.options-file,/no/such/file,options-file: it cannot be read",
        "jms:a,jms.jndi.factory,com.shop.Missing,Add the broker's client jar",
        "jms:a,jms.jndi.options-file,/no/such/file,it needs outbox.jms.jndi.factory",
        "jms:a,jms.password,hunter2,it needs outbox.jms.user",
        "jms:a,publish.destinations,kafka:orders,needs both a class and a destination",
        "jms:a,publish.redirects,jms:b,needs both a former and a current destination",
        "jms:a,publish.redirects,b=jms:a,is no destination",
        "jms:a,publish.redirects,jms:a=jms:b,no class is published to jms:b",
        "jms:a,publish.redirects,'jms:b=jms:a,jms:b=jms:a',names jms:b twice",
        "jms:a,publish.source,my shop,is no URI"
    })
    void aBadSettingFailsTheDeployment(String destination, String key, String value, String problem) {
        var application = RealBroker.publishing(destination)
                .setting("outbox.kafka.bootstrap.servers", "127.0.0.1:1")
                .setting("outbox." + key, value);

        assertThatThrownBy(() -> OutboxNode.start(application))
                .hasMessageContaining(problem)
                .hasMessageNotContaining("hunter2");
    }

    @Test
    void aKafkaThatIsDownIsNamedInTheFailure() throws IOException {
        var application = new Kafka(Jvm.freeAddress()).publishingTo("a").setting("outbox.kafka.max.block.ms", "50");

        assertThat(failureOf(application)).contains("Check that Kafka runs at outbox.kafka.bootstrap.servers");
    }

    @Test
    void aPasswordThatKafkaCannotParseIsNotQuoted() throws IOException {
        var application = new Kafka(Jvm.freeAddress())
                .publishingTo("a")
                .setting("outbox.kafka.security.protocol", "SASL_PLAINTEXT")
                .setting("outbox.kafka.sasl.mechanism", "PLAIN")
                .setting(
                        "outbox.kafka.sasl.jaas.config",
                        "org.apache.kafka.common.security.plain.PlainLoginModule required password=my hunter2;");

        assertThat(failureOf(application)).contains("sasl.jaas.config").doesNotContain("hunter2");
    }

    @Test
    void aMissingJndiNameIsNamedInTheFailure() throws IOException {
        var application = new Artemis(Jvm.freeAddress())
                .publishingTo("a")
                .setting("outbox.jms.connection-factory", "jms/missing");

        assertThat(failureOf(application)).contains("ConnectionFactory named jms/missing");
    }

    @Test
    void aPasswordInABadUrlIsNotQuoted() throws IOException {
        var broker = new Artemis(Jvm.freeAddress());
        var application =
                broker.publishingTo("a").setting("outbox.jms.jndi.url", broker.url() + "&password=my hunter2");

        assertThat(failureOf(application)).contains("outbox.jms.jndi.url").doesNotContain("hunter2");
    }

    private static String failureOf(Application application) {
        try (var node = OutboxNode.start(application.setting("outbox.worker.enabled", "false"))) {
            node.fire(OrderPlaced.of(1));
            node.outbox().dispatch();
            return node.outbox()
                    .waiting(Filter.all())
                    .list()
                    .get(0)
                    .lastFailure()
                    .trace();
        }
    }
}
