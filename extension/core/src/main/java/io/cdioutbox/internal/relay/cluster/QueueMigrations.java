package io.cdioutbox.internal.relay.cluster;

import static java.util.Objects.requireNonNull;

import io.cdioutbox.Ordering;
import io.cdioutbox.internal.handler.Handler;
import io.cdioutbox.internal.handler.HandlerRegistry;
import io.cdioutbox.internal.store.HandlerPlacement;
import io.cdioutbox.internal.store.Lanes;
import io.cdioutbox.internal.store.Row;
import io.cdioutbox.internal.store.RowStore;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Tracks the handlers whose rows are in more than one place, because a new version of the application has changed their
 * queue or ordering. Until the old rows are gone, an ordered row waits for earlier rows of its key in the other places.
 * Any thread may call it.
 */
public final class QueueMigrations {

    /** The queues that may hold rows for the handlers of one of this node's queues, and all names of those handlers. */
    private record Places(Set<String> queues, Set<String> handlers) {}

    private final HandlerRegistry handlers;
    private final RowStore store;
    private final AtomicBoolean progress = new AtomicBoolean();

    /** What other nodes have declared since the last placement scan. A node may leave while its rows stay. */
    private final Set<NodeAdvertisement.DeclaredHandler> declared = new HashSet<>();

    private Set<NodeAdvertisement.DeclaredHandler> declaredNow = Set.of();
    private volatile Set<HandlerPlacement> stored = Set.of();
    private volatile Map<String, Places> migrating = Map.of();

    public QueueMigrations(HandlerRegistry handlers, RowStore store) {
        this.handlers = handlers;
        this.store = store;
    }

    public synchronized void published(ClusterView others) {
        declaredNow = others.nodes().values().stream()
                .flatMap(advertisement -> advertisement.handlers().stream())
                .collect(Collectors.toSet());
        if (declared.addAll(declaredNow)) {
            update();
        }
    }

    /** Reads where each handler's rows are stored. This may read the whole table. */
    public void scanPlacements() {
        Set<NodeAdvertisement.DeclaredHandler> gone;
        synchronized (this) {
            gone = new HashSet<>(declared);
            gone.removeAll(declaredNow);
        }
        Set<HandlerPlacement> placements = store.placements();
        synchronized (this) {
            stored = placements;
            declared.removeAll(gone);
            declared.addAll(declaredNow);
            update();
        }
    }

    private void update() {
        var places = new HashMap<String, Places>();
        var storedHandlers = stored.stream()
                .map(f -> new NodeAdvertisement.DeclaredHandler(Set.of(f.handler()), f.queue(), f.ordering()));
        Stream.concat(declared.stream(), storedHandlers).forEach(other -> {
            for (String name : other.names()) {
                Handler own = handlers.named(name);
                if (own != null && !isSamePlace(own, other)) {
                    Places all = places.computeIfAbsent(own.queue(), this::currentPlaces);
                    all.queues().add(other.queue());
                    all.handlers().addAll(other.names());
                }
            }
        });
        migrating = places;
    }

    /** Whether another node stores the rows of one of this node's handlers in another place. */
    boolean differFrom(NodeAdvertisement other) {
        return other.handlers().stream().anyMatch(theirs -> theirs.names().stream()
                .map(handlers::named)
                .anyMatch(own -> own != null && !isSamePlace(own, theirs)));
    }

    private static boolean isSamePlace(Handler own, NodeAdvertisement.DeclaredHandler other) {
        return own.queue().equals(other.queue())
                && (own.ordering() == Ordering.FIFO) == (other.ordering() == Ordering.FIFO);
    }

    private Places currentPlaces(String queue) {
        var names = new HashSet<String>();
        handlers.in(queue).forEach(handler -> names.addAll(handler.names()));
        return new Places(new HashSet<>(Set.of(queue)), names);
    }

    public boolean any() {
        return !migrating.isEmpty();
    }

    /** Whether a row, which has its body, must let an earlier one in another place go first. */
    public boolean mustWait(Handler handler, Row row) {
        Places places = migrating.get(handler.queue());
        if (places == null || !Lanes.isOrdered(row.lane())) {
            return false;
        }
        for (String queue : places.queues()) {
            for (long lane :
                    List.of(Lanes.FIFO, Lanes.ofKey(requireNonNull(row.body()).key()))) {
                boolean own = queue.equals(row.queue()) && lane == row.lane();
                if (!own && store.hasEarlier(queue, lane, places.handlers(), row.id())) {
                    return true;
                }
            }
        }
        return false;
    }

    /** Notes a delivery, which may be what a deferred row has waited for. */
    public void noteProgress() {
        if (any()) {
            progress.set(true);
        }
    }

    public boolean takeProgress() {
        return progress.getAndSet(false);
    }

    /** The queues that hold rows for the handlers of the given ones. */
    public Set<String> formerQueuesOf(Collection<String> queues) {
        return stored.stream()
                .filter(placement -> {
                    Handler handler = handlers.named(placement.handler());
                    return handler != null && queues.contains(handler.queue());
                })
                .map(HandlerPlacement::queue)
                .collect(Collectors.toSet());
    }

    /** A queue's own handlers, or if it has none those that have left it. */
    public List<Handler> handlersWithRowsIn(String queue) {
        if (handlers.queues().contains(queue)) {
            return handlers.in(queue);
        }
        return stored.stream()
                .filter(placement -> placement.queue().equals(queue))
                .flatMap(placement -> Stream.ofNullable(handlers.named(placement.handler())))
                .toList();
    }

    /** Where the last placement scan found rows for handlers that this node lacks. */
    public List<HandlerPlacement> unknownPlacements() {
        return stored.stream()
                .filter(placement -> handlers.named(placement.handler()) == null)
                .toList();
    }
}
