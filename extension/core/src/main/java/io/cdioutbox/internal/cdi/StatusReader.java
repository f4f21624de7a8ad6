package io.cdioutbox.internal.cdi;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNull;

import io.cdioutbox.OutboxStatus;
import io.cdioutbox.Statistics;
import io.cdioutbox.internal.cdi.discovery.DeclaredHandler;
import io.cdioutbox.internal.handler.Handler;
import io.cdioutbox.internal.handler.HandlerRegistry;
import io.cdioutbox.internal.payload.EventCodec;
import io.cdioutbox.internal.runtime.StoreRuntime;
import io.cdioutbox.internal.store.RowStore;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Puts a store's {@link OutboxStatus} together. It reads the holds and the leases, and no table of events. */
record StatusReader(List<DeclaredHandler> observers, HandlerRegistry handlers, EventCodec codec, boolean keepsHistory) {

    OutboxStatus read(StoreRuntime store) {
        Map<String, Long> holds = store.awaitDatabase().holds();
        List<String> braked = store.relay().status().braked();
        return new OutboxStatus(
                Instant.ofEpochMilli(store.time().millis()),
                observers.stream()
                        .map(this::handler)
                        .sorted(comparing(OutboxStatus.Handler::name))
                        .toList(),
                Stream.concat(store.queues().stream(), holds.keySet().stream())
                        .distinct()
                        .sorted()
                        .map(name -> queue(store, name, holds.getOrDefault(name, 0L), braked.contains(name)))
                        .toList(),
                store.relay().nodes().stream().anyMatch(Statistics.Node::worker),
                keepsHistory);
    }

    private OutboxStatus.Handler handler(DeclaredHandler observer) {
        Handler handler = requireNonNull(handlers.named(observer.name()));
        return new OutboxStatus.Handler(
                handler.name(),
                observer.eventClass(),
                codec.names(observer.eventClass()).get(0),
                handler.queue(),
                handler.ordering(),
                handler.transactional(),
                handler.takesBatches(),
                observer.store().orElse(null));
    }

    private OutboxStatus.Queue queue(StoreRuntime store, String name, long holdEnd, boolean braked) {
        boolean paused = holdEnd == RowStore.Summary.PAUSED;
        // Events that cross are paced in the store where their handler runs.
        Duration interval = handlers.in(name).stream()
                .filter(unused -> store.targetOf(name).isEmpty())
                .map(handler -> handler.pacing().interval())
                .findFirst()
                .orElse(Duration.ZERO);
        return new OutboxStatus.Queue(
                name,
                paused,
                paused || holdEnd == 0 ? null : Instant.ofEpochMilli(holdEnd),
                braked,
                interval,
                store.counters().deliveriesIn(name),
                store.counters().failuresIn(name));
    }
}
