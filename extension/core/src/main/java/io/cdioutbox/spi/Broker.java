package io.cdioutbox.spi;

import io.cdioutbox.BrokerMessage;
import java.util.List;

/** Sends messages to one kind of broker. A {@link BrokerAddOn} creates it, and many threads call it at once. */
public interface Broker {

    /**
     * Sends messages, and returns only when the broker has stored them all. A message must never be stored unless the
     * earlier ones with its {@linkplain BrokerMessage#key() key} are. The calling thread has no transaction.
     *
     * @param destination one of the names that {@link BrokerAddOn#create} was given
     * @param messages at least one, with those of each key in their order
     * @throws Exception if any of them may not have been stored. The outbox then sends them all again, in smaller parts.
     */
    void send(String destination, List<BrokerMessage> messages) throws Exception;

    /**
     * Releases the connections when the application stops. What was not confirmed is still in the outbox.
     *
     * @throws Exception which the outbox only logs
     */
    default void close() throws Exception {}
}
