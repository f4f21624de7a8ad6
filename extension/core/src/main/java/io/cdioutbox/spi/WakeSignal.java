package io.cdioutbox.spi;

import java.util.function.Consumer;

/**
 * Notifies other nodes of a commit, so that they need not wait for their next poll. Messages may be lost, repeated or
 * late, and an exception is only logged. A CDI bean of this type replaces the default, which is {@code LISTEN} and
 * {@code NOTIFY} on PostgreSQL. The outbox uses it only while another node is running.
 */
public interface WakeSignal {

    /** Sends ASCII text of at most 7,000 characters to the other nodes. Called by one thread at a time. */
    void send(String message);

    /** Passes each message to the receiver until the subscription is closed. The receiver does not block. */
    Subscription listen(Consumer<String> receiver);

    /** Closing it stops the messages of {@link #listen}. */
    @FunctionalInterface
    interface Subscription extends AutoCloseable {
        @Override
        void close();
    }
}
