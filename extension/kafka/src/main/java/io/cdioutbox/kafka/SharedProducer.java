package io.cdioutbox.kafka;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.InterruptException;
import org.jspecify.annotations.Nullable;

/**
 * The one producer that all workers use. It is created at the first send, because that fails while the broker's host name
 * does not resolve. Its own lock guards its state.
 */
final class SharedProducer {
    private static final Duration MARGIN = Duration.ofSeconds(5);

    private final Map<String, Object> options;
    private final Duration patience;
    private @Nullable Producer<String, String> producer;
    private boolean closed;

    SharedProducer(Map<String, Object> options) {
        this.options = options;
        patience = MARGIN.plusMillis(ProducerOptions.deliveryTimeoutMillis(options));
    }

    /** Kafka's answer to one record. */
    final class Confirmation {
        private final Producer<String, String> sender;
        private final Future<?> answer;
        private final long deadline = System.nanoTime() + patience.toNanos();

        private Confirmation(Producer<String, String> sender, Future<?> answer) {
            this.sender = sender;
            this.answer = answer;
        }

        boolean isDone() {
            return answer.isDone();
        }

        /** The producer's thread enforces the delivery timeout. If an {@code Error} has ended it, no answer ever comes. */
        void await() throws ExecutionException, InterruptedException {
            try {
                answer.get(deadline - System.nanoTime(), NANOSECONDS);
            } catch (TimeoutException e) {
                discard(sender);
                throw new KafkaException(
                        "Kafka's producer gave no answer within delivery.timeout.ms, and will be replaced."
                                + " The log may show an error in its thread.",
                        e);
            }
        }
    }

    Confirmation send(ProducerRecord<String, String> record) {
        Producer<String, String> current = current();
        try {
            return new Confirmation(current, current.send(record));
        } catch (InterruptException e) {
            throw e;
        } catch (KafkaException e) {
            // A record's own failure is in its future. A producer that throws may be in a state that it never leaves.
            discard(current);
            throw e;
        }
    }

    private synchronized Producer<String, String> current() {
        if (closed) {
            throw new IllegalStateException("The application has stopped");
        }
        if (producer == null) {
            producer = create();
        }
        return producer;
    }

    private Producer<String, String> create() {
        try {
            return new KafkaProducer<>(options);
        } catch (KafkaException e) {
            throw mayQuotePassword(e)
                    ? new KafkaException(
                            "outbox.kafka.sasl.jaas.config: Kafka cannot parse it. Put each value in double"
                                    + " quotes, and end it with a semicolon.")
                    : e;
        }
    }

    /** The parser of a JAAS configuration quotes the text at which it gave up. */
    private static boolean mayQuotePassword(Throwable thrown) {
        return Stream.iterate(thrown, Objects::nonNull, Throwable::getCause)
                .flatMap(cause -> Stream.of(cause.getStackTrace()))
                .anyMatch(frame -> frame.getClassName().endsWith(".JaasConfig"));
    }

    @SuppressWarnings("ReferenceEquality") // Another worker may have replaced it already.
    private synchronized void discard(Producer<String, String> broken) {
        if (producer == broken) {
            producer = null;
            broken.close(Duration.ZERO);
        }
    }

    synchronized void close() {
        closed = true;
        if (producer != null) {
            discard(producer);
        }
    }
}
