package io.cdioutbox.kafka;

import static java.util.stream.Collectors.joining;

import io.cdioutbox.spi.Broker;
import io.cdioutbox.spi.BrokerAddOn;
import io.cdioutbox.spi.Setting;
import io.cdioutbox.spi.SettingValues;
import java.util.List;
import java.util.Set;

/** Supplies the destinations {@code kafka:<topic>}. It is public only so that the outbox can load it. */
public final class KafkaAddOn implements BrokerAddOn {

    /** Called by the outbox. */
    public KafkaAddOn() {}

    @Override
    public String scheme() {
        return "kafka";
    }

    @Override
    public List<Setting<?>> settings() {
        return ProducerOptions.settings();
    }

    @Override
    public Broker create(SettingValues settings, Set<String> topics) {
        String invalid = topics.stream()
                .filter(topic -> !topic.matches("(?!\\.\\.?$)[\\w.-]{1,249}"))
                .sorted()
                .map(topic -> '"' + topic + '"')
                .collect(joining(" and "));
        if (!invalid.isEmpty()) {
            throw new IllegalArgumentException(invalid + " cannot be the name of a Kafka topic."
                    + " Write up to 249 ASCII letters, digits, dots, hyphens and underscores.");
        }
        return new KafkaBroker(new SharedProducer(ProducerOptions.read(settings)));
    }
}
