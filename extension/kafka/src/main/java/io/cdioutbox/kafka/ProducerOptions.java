package io.cdioutbox.kafka;

import static java.util.Objects.requireNonNull;
import static org.apache.kafka.clients.producer.ProducerConfig.ACKS_CONFIG;
import static org.apache.kafka.clients.producer.ProducerConfig.BOOTSTRAP_SERVERS_CONFIG;
import static org.apache.kafka.clients.producer.ProducerConfig.CLIENT_DNS_LOOKUP_CONFIG;
import static org.apache.kafka.clients.producer.ProducerConfig.COMPRESSION_TYPE_CONFIG;
import static org.apache.kafka.clients.producer.ProducerConfig.DELIVERY_TIMEOUT_MS_CONFIG;
import static org.apache.kafka.clients.producer.ProducerConfig.KEY_SERIALIZER_CLASS_CONFIG;
import static org.apache.kafka.clients.producer.ProducerConfig.LINGER_MS_CONFIG;
import static org.apache.kafka.clients.producer.ProducerConfig.MAX_BLOCK_MS_CONFIG;
import static org.apache.kafka.clients.producer.ProducerConfig.PARTITIONER_CLASS_CONFIG;
import static org.apache.kafka.clients.producer.ProducerConfig.PARTITIONER_IGNORE_KEYS_CONFIG;
import static org.apache.kafka.clients.producer.ProducerConfig.REQUEST_TIMEOUT_MS_CONFIG;
import static org.apache.kafka.clients.producer.ProducerConfig.TRANSACTIONAL_ID_CONFIG;
import static org.apache.kafka.clients.producer.ProducerConfig.VALUE_SERIALIZER_CLASS_CONFIG;

import io.cdioutbox.spi.Setting;
import io.cdioutbox.spi.SettingValues;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Properties;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.RoundRobinPartitioner;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.serialization.StringSerializer;

/** The producer's options. Each of the client's is a setting, under {@code outbox.kafka.} and its own name. */
final class ProducerOptions {
    private static final String PREFIX = "outbox.kafka.";
    private static final Setting<String> FILE = Setting.of(PREFIX + "options-file", text -> text);
    private static final List<Setting<String>> OPTIONS = ProducerConfig.configNames().stream()
            .sorted()
            .map(name -> Setting.of(PREFIX + name, text -> text))
            .toList();

    /** The outbox has done the batching, and should soon learn of a broker that it cannot reach. */
    private static final Map<String, String> DEFAULTS =
            Map.of(ACKS_CONFIG, "all", LINGER_MS_CONFIG, "0", MAX_BLOCK_MS_CONFIG, "10000");

    /** The client takes their values only in lower case. */
    private static final List<String> CHOICES = List.of(ACKS_CONFIG, COMPRESSION_TYPE_CONFIG, CLIENT_DNS_LOOKUP_CONFIG);

    /** By default, how much longer than one request the producer may try to deliver a record. */
    private static final int RETRY_MILLIS = 5_000;

    private ProducerOptions() {}

    static List<Setting<?>> settings() {
        var all = new ArrayList<Setting<?>>(OPTIONS);
        all.add(FILE);
        return all;
    }

    /** Throws {@link IllegalArgumentException} with the remedy if the client or a guarantee rules an option out. */
    static Map<String, Object> read(SettingValues settings) {
        var options = new HashMap<String, Object>(DEFAULTS);
        settings.find(FILE).map(ProducerOptions::load).ifPresent(file -> file.stringPropertyNames()
                .forEach(name -> options.put(name, file.getProperty(name))));
        for (Setting<String> option : OPTIONS) {
            settings.find(option).ifPresent(value -> options.put(option.key().substring(PREFIX.length()), value));
        }
        for (String choice : CHOICES) {
            options.computeIfPresent(choice, (name, value) -> value.toString().toLowerCase(Locale.ROOT));
        }
        refuse(
                !options.containsKey(BOOTSTRAP_SERVERS_CONFIG),
                BOOTSTRAP_SERVERS_CONFIG,
                "it is not set. Give Kafka's address, such as localhost:9092.");
        for (String serializer : List.of(KEY_SERIALIZER_CLASS_CONFIG, VALUE_SERIALIZER_CLASS_CONFIG)) {
            Object given = options.put(serializer, StringSerializer.class);
            refuse(
                    given != null && !given.equals(StringSerializer.class.getName()),
                    serializer,
                    "the outbox sends the stored text of each event. Remove it.");
        }
        if (!options.containsKey(DELIVERY_TIMEOUT_MS_CONFIG)) {
            // Kafka's own two minutes would hold a worker for each call of an outage, with no failure to show.
            options.putIfAbsent(REQUEST_TIMEOUT_MS_CONFIG, "10000");
        }
        ProducerConfig config = parse(options);
        check(config);
        long oneTry = config.getLong(LINGER_MS_CONFIG) + config.getInt(REQUEST_TIMEOUT_MS_CONFIG);
        long timeout = options.containsKey(DELIVERY_TIMEOUT_MS_CONFIG)
                ? config.getInt(DELIVERY_TIMEOUT_MS_CONFIG)
                : Math.min(oneTry + RETRY_MILLIS, Integer.MAX_VALUE);
        refuse(
                timeout < oneTry,
                DELIVERY_TIMEOUT_MS_CONFIG,
                "it is less than linger.ms and request.timeout.ms together. Raise it to " + oneTry
                        + ", or lower those.");
        options.put(DELIVERY_TIMEOUT_MS_CONFIG, (int) timeout);
        return Map.copyOf(options);
    }

    /** Takes the result of {@link #read}. */
    static int deliveryTimeoutMillis(Map<String, Object> options) {
        return (Integer) requireNonNull(options.get(DELIVERY_TIMEOUT_MS_CONFIG));
    }

    private static Properties load(String path) {
        try (var reader = Files.newBufferedReader(Path.of(path))) {
            var file = new Properties();
            file.load(reader);
            return file;
        } catch (IOException | IllegalArgumentException e) {
            throw new IllegalArgumentException(
                    FILE + ": it cannot be read (" + e + "). Give the absolute path of a properties file in UTF-8.", e);
        }
    }

    private static ProducerConfig parse(Map<String, Object> options) {
        try {
            return new ProducerConfig(options);
        } catch (KafkaException e) {
            throw new IllegalArgumentException("Kafka refuses an option under " + PREFIX + "*: " + e.getMessage(), e);
        }
    }

    private static void check(ProducerConfig config) {
        List<String> servers = config.getList(BOOTSTRAP_SERVERS_CONFIG);
        refuse(
                servers.isEmpty() || !servers.stream().allMatch(server -> server.matches("[^\\s@;\"']+:\\d{1,5}")),
                BOOTSTRAP_SERVERS_CONFIG,
                "each address needs a host and a port. Write one such as localhost:9092, or several with commas.");
        refuse(
                config.getString(ACKS_CONFIG).equals("0"),
                ACKS_CONFIG,
                "with 0, Kafka confirms nothing, so events could be lost. Remove it.");
        refuse(
                config.getBoolean(PARTITIONER_IGNORE_KEYS_CONFIG),
                PARTITIONER_IGNORE_KEYS_CONFIG,
                "the events of a key would lose their order. Remove it.");
        refuse(
                RoundRobinPartitioner.class.equals(config.getClass(PARTITIONER_CLASS_CONFIG)),
                PARTITIONER_CLASS_CONFIG,
                "with round robin, the events of a key would lose their order. Remove it.");
        refuse(
                config.getString(TRANSACTIONAL_ID_CONFIG) != null,
                TRANSACTIONAL_ID_CONFIG,
                "the outbox sends outside of Kafka's transactions. Remove it.");
    }

    private static void refuse(boolean wrong, String option, String problem) {
        if (wrong) {
            throw new IllegalArgumentException(PREFIX + option + ": " + problem);
        }
    }
}
