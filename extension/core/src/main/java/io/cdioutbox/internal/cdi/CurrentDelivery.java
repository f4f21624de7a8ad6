package io.cdioutbox.internal.cdi;

import io.cdioutbox.Delivery;
import io.cdioutbox.StoreId;
import jakarta.enterprise.util.AnnotationLiteral;
import jakarta.inject.Qualifier;
import java.io.Serializable;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The injected {@link Delivery}. It delegates to the delivery that the calling thread is handling. */
final class CurrentDelivery implements Delivery, Serializable {
    private static final long serialVersionUID = 1;
    private static final ThreadLocal<Delivery> CURRENT = new ThreadLocal<>();
    private static final ThreadLocal<List<Delivery>> BATCH = new ThreadLocal<>();

    /** Selects the delivery itself instead of this delegate. */
    @Qualifier
    @Retention(RetentionPolicy.RUNTIME)
    public @interface Parameter {
        AnnotationLiteral<Parameter> LITERAL = new AnnotationLiteral<>() {};
    }

    static void during(Delivery delivery, Runnable work) {
        CURRENT.set(delivery);
        try {
            work.run();
        } finally {
            CURRENT.remove();
        }
    }

    static void duringBatch(List<Delivery> deliveries, Runnable work) {
        BATCH.set(deliveries);
        try {
            work.run();
        } finally {
            BATCH.remove();
        }
    }

    /** The ids of what the calling thread is handling, alone or as a batch. */
    static Set<String> runningIds() {
        return running().map(Delivery::id).collect(Collectors.toSet());
    }

    /** As {@link #runningIds}, in one store. An event that has crossed may still have a row with its id in another. */
    static Set<String> runningIdsIn(StoreId store) {
        return running()
                .filter(delivery -> delivery.store().equals(store))
                .map(Delivery::id)
                .collect(Collectors.toSet());
    }

    private static Stream<Delivery> running() {
        return Stream.concat(
                Stream.ofNullable(CURRENT.get()), Stream.ofNullable(BATCH.get()).flatMap(List::stream));
    }

    static Delivery get() {
        Delivery delivery = CURRENT.get();
        if (delivery == null) {
            throw new IllegalStateException(
                    "An injected Delivery works only on the thread of a running @Durable handler."
                            + " For another thread take it as a parameter of the handler, and in a Batch use deliveries().");
        }
        return delivery;
    }

    @Override
    public String id() {
        return get().id();
    }

    @Override
    public int attempt() {
        return get().attempt();
    }

    @Override
    public Instant firedAt() {
        return get().firedAt();
    }

    @Override
    public String handler() {
        return get().handler();
    }

    @Override
    public String queue() {
        return get().queue();
    }

    @Override
    public StoreId store() {
        return get().store();
    }

    @Override
    public @Nullable String key() {
        return get().key();
    }

    @Override
    public Map<String, String> headers() {
        return get().headers();
    }

    @Override
    public String type() {
        return get().type();
    }

    @Override
    public int version() {
        return get().version();
    }

    @Override
    public String payload() {
        return get().payload();
    }
}
