package io.cdioutbox.internal.relay.cluster;

import static java.util.Objects.requireNonNull;

import io.cdioutbox.Ordering;
import io.cdioutbox.internal.handler.Handler;
import io.cdioutbox.internal.handler.HandlerRegistry;
import io.cdioutbox.internal.store.HandlerPlacement;
import io.cdioutbox.internal.store.Lanes;
import io.cdioutbox.internal.store.Row;
import io.cdioutbox.internal.store.Store;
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
 * The handlers whose rows are filed in more than one way, because one version of the application has them in another
 * queue, or under another ordering, than the next. Until the old rows have drained, an ordered row waits for earlier
 * ones of its key in the other places. Any thread may call it.
 */
public final class QueueMigrations {

    /** Everywhere that the rows of one of this node's queues may be, and all the names that they may bear. */
    private record Places(Set<String> queues, Set<String> handlers) {}

    private final HandlerRegistry handlers;
    private final Store store;
    private final AtomicBoolean progress = new AtomicBoolean();

    /** What other nodes have declared since the last census. A node may leave, and its rows stay. */
    private final Set<NodeAdvertisement.Declared> declared = new HashSet<>();

    private Set<NodeAdvertisement.Declared> declaredNow = Set.of();
    private volatile Set<HandlerPlacement> counted = Set.of();
    private volatile Map<String, Places> unsettled = Map.of();

    public QueueMigrations(HandlerRegistry handlers, Store store) {
        this.handlers = handlers;
        this.store = store;
    }

    public synchronized void published(ClusterView others) {
        declaredNow = others.nodes().values().stream()
                .flatMap(terms -> terms.handlers().stream())
                .collect(Collectors.toSet());
        if (declared.addAll(declaredNow)) {
            update();
        }
    }

    public void takeCensus() {
        Set<NodeAdvertisement.Declared> gone;
        synchronized (this) {
            gone = new HashSet<>(declared);
            gone.removeAll(declaredNow);
        }
        Set<HandlerPlacement> filings = store.placements();
        synchronized (this) {
            counted = filings;
            declared.removeAll(gone);
            declared.addAll(declaredNow);
            update();
        }
    }

    private void update() {
        var places = new HashMap<String, Places>();
        var stored = counted.stream().map(f -> new NodeAdvertisement.Declared(Set.of(f.handler()), f.queue(), f.ordering()));
        Stream.concat(declared.stream(), stored).forEach(other -> {
            for (String name : other.names()) {
                Handler own = handlers.named(name);
                if (own != null && !filesAlike(own, other)) {
                    Places all = places.computeIfAbsent(own.queue(), this::homeOf);
                    all.queues().add(other.queue());
                    all.handlers().addAll(other.names());
                }
            }
        });
        unsettled = places;
    }

    /** Whether another node files one of this node's handlers in another way. */
    boolean filesOtherwise(NodeAdvertisement other) {
        return other.handlers().stream().anyMatch(theirs -> theirs.names().stream()
                .map(handlers::named)
                .anyMatch(own -> own != null && !filesAlike(own, theirs)));
    }

    private static boolean filesAlike(Handler own, NodeAdvertisement.Declared other) {
        return own.queue().equals(other.queue())
                && (own.ordering() == Ordering.FIFO) == (other.ordering() == Ordering.FIFO);
    }

    private Places homeOf(String queue) {
        var names = new HashSet<String>();
        handlers.in(queue).forEach(handler -> names.addAll(handler.names()));
        return new Places(new HashSet<>(Set.of(queue)), names);
    }

    public boolean any() {
        return !unsettled.isEmpty();
    }

    /** Whether a row, which has its body, must let an earlier one in another place go first. */
    public boolean mustWait(Handler handler, Row row) {
        Places places = unsettled.get(handler.queue());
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
        return counted.stream()
                .filter(filing -> {
                    Handler handler = handlers.named(filing.handler());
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
        return counted.stream()
                .filter(filing -> filing.queue().equals(queue))
                .flatMap(filing -> Stream.ofNullable(handlers.named(filing.handler())))
                .toList();
    }

    /** The rows that the last census found for handlers which this node lacks. */
    public List<HandlerPlacement> strangers() {
        return counted.stream()
                .filter(filing -> handlers.named(filing.handler()) == null)
                .toList();
    }
}
