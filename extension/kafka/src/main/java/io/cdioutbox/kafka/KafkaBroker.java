package io.cdioutbox.kafka;

import io.cdioutbox.BrokerMessage;
import io.cdioutbox.PermanentFailure;
import io.cdioutbox.kafka.SharedProducer.Confirmation;
import io.cdioutbox.spi.Broker;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.RecordTooLargeException;
import org.apache.kafka.common.errors.TimeoutException;

/** Sends one record of each key at a time, since Kafka may refuse a record and still take the one behind it. */
record KafkaBroker(SharedProducer producer) implements Broker {
    private static final String RAISE_LIMITS = "Raise outbox.kafka.max.request.size and the topic's max.message.bytes";

    @Override
    public void send(String topic, List<BrokerMessage> messages) throws InterruptedException {
        try {
            for (List<BrokerMessage> round : inRounds(messages)) {
                sendAtOnce(topic, round);
            }
        } catch (ExecutionException e) {
            if (e.getCause() instanceof RecordTooLargeException tooLarge
                    && messages.size() == 1
                    && messages.get(0).key() == null) {
                // It has no order to keep, and no blocked lane would show it.
                throw new PermanentFailure(
                        "A record is too large for the topic " + topic + ". " + RAISE_LIMITS + ", and replay it.",
                        tooLarge);
            }
            throw new KafkaException(
                    "Kafka did not confirm a record for the topic " + topic + '.' + remedy(e), e.getCause());
        }
    }

    /** The first message of each key, then the second of each, and so on. Those without a key need not wait. */
    private static List<List<BrokerMessage>> inRounds(List<BrokerMessage> messages) {
        var rounds = new ArrayList<List<BrokerMessage>>();
        var counts = new HashMap<String, Integer>();
        for (BrokerMessage message : messages) {
            String key = message.key();
            int round = key == null ? 0 : counts.merge(key, 1, Integer::sum) - 1;
            if (round == rounds.size()) {
                rounds.add(new ArrayList<>());
            }
            rounds.get(round).add(message);
        }
        return rounds;
    }

    private void sendAtOnce(String topic, List<BrokerMessage> messages)
            throws ExecutionException, InterruptedException {
        var confirmations = new ArrayList<Confirmation>();
        for (BrokerMessage message : messages) {
            Confirmation confirmation = producer.send(KafkaMessages.toRecord(topic, message));
            if (confirmation.isDone()) {
                // If it has waited in vain for the topic's metadata, every further send would wait as long.
                confirmation.await();
            }
            confirmations.add(confirmation);
        }
        for (Confirmation confirmation : confirmations) {
            confirmation.await();
        }
    }

    private static String remedy(ExecutionException failure) {
        if (failure.getCause() instanceof RecordTooLargeException) {
            return " It is too large, and later events of its key wait behind it. " + RAISE_LIMITS
                    + ", or set the event aside.";
        }
        return failure.getCause() instanceof TimeoutException
                ? " Check that Kafka runs at outbox.kafka.bootstrap.servers, and that it has the topic."
                : "";
    }

    @Override
    public void close() {
        producer.close();
    }
}
