package io.cdioutbox.internal.cdi.broker;

import static io.cdioutbox.internal.payload.type.MappingException.quote;

import io.cdioutbox.BrokerMessage;
import io.cdioutbox.EventId;
import io.cdioutbox.OrderingKey;
import io.cdioutbox.Outbox;
import io.cdioutbox.StoreId;
import io.cdioutbox.UnreadableMessage;
import io.cdioutbox.internal.payload.EventCodec;
import io.cdioutbox.internal.payload.UnreadableEvent;
import io.cdioutbox.internal.payload.key.EventMember;
import io.cdioutbox.internal.publish.FiringOptions;
import io.cdioutbox.internal.transaction.JtaTransactions;
import java.lang.annotation.Annotation;
import java.util.Optional;
import java.util.function.Function;

/** Implements {@link Outbox#receive}. Any thread may call it. */
public record MessageReceiver(EventCodec codec, JtaTransactions transactions) {
    private static final ThreadLocal<Received> RECEIVING = new ThreadLocal<>();

    /** The trace has its stored form. */
    private record Received(Object event, String trace, Outbox.Firing firing) {}

    public boolean receive(BrokerMessage message, Class<?> type, Function<Object, FiringOptions> prepare) {
        Received received;
        try {
            received = read(message, type, prepare);
        } catch (IllegalArgumentException | UnreadableEvent e) {
            throw new UnreadableMessage(CloudEvents.describe(message) + " cannot be received: " + e.getMessage(), e);
        }
        return transactions.inAny(() -> fire(received));
    }

    private Received read(BrokerMessage message, Class<?> type, Function<Object, FiringOptions> prepare) {
        Object event = codec.read(CloudEvents.payloadOf(message), type);
        String id = CloudEvents.identityOf(message);
        // A repeated message repeats the event's own id too, and that one also holds when the event comes another way.
        FiringOptions firing = prepare.apply(event);
        firing.id(textOf(event, EventId.class).orElse(id));
        CloudEvents.timeOf(message).ifPresent(firing::occurredAt);
        Optional<String> ownKey = textOf(event, OrderingKey.class);
        Optional.ofNullable(message.key())
                .filter(key -> !ownKey.equals(Optional.of(key)))
                .ifPresent(firing::messageKey);
        return new Received(event, CloudEvents.traceOf(message), firing);
    }

    /** Refuses a tenant's message for any store but that tenant's. */
    public static void requireSameTenant(BrokerMessage message, StoreId store) {
        CloudEvents.tenantOf(message)
                .filter(tenant -> !store.tenant() || !tenant.equals(store.name()))
                .ifPresent(tenant -> {
                    throw new IllegalArgumentException(CloudEvents.describe(message) + " is from the tenant "
                            + quote(tenant) + ", and would go to the " + store
                            + ". Receive it with outbox.in(StoreId.ofTenant(name)) for its own tenant.");
                });
    }

    private static Optional<String> textOf(Object event, Class<? extends Annotation> annotation) {
        return EventMember.annotated(event.getClass(), annotation).map(member -> member.textOf(event));
    }

    private static boolean fire(Received received) {
        Received outer = RECEIVING.get();
        RECEIVING.set(received);
        try {
            return received.firing().fire();
        } finally {
            RECEIVING.set(outer);
        }
    }

    /** Whether the calling thread is firing this very object for a message. */
    static boolean isReceiving(Object event) {
        Received received = RECEIVING.get();
        return received != null && received.event() == event;
    }

    /** The calling thread's own stored trace, or if that is empty, that of the message which it is receiving. */
    public static String traceOr(String own) {
        Received received = own.isEmpty() ? RECEIVING.get() : null;
        return received == null ? own : received.trace();
    }
}
