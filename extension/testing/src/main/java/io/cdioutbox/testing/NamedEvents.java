package io.cdioutbox.testing;

import io.cdioutbox.StoreId;
import io.cdioutbox.internal.store.Envelope;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Records which events with a name were cancelled or replaced. Any thread may call it. */
final class NamedEvents {

    enum Removal {
        CANCELLED,
        REPLACED
    }

    private record Name(StoreId store, String hash) {}

    private record Removed(Removal how, TransactionOutcome transaction) {}

    /** One handler's copy. It has several removals if the earlier ones were rolled back. */
    private record Copy(String deliveryId, TransactionOutcome firedIn, List<Removed> removals) {
        Stream<Removal> removal() {
            return removals.stream()
                    .filter(removed -> !removed.transaction().isRolledBack())
                    .map(Removed::how)
                    .limit(1);
        }
    }

    private record Firing(Name name, Object event, TransactionOutcome transaction, Map<String, Copy> byHandler) {}

    private final BiPredicate<StoreId, String> isWaiting;
    private final List<Firing> firings = new ArrayList<>();
    private final Set<String> delivered = new HashSet<>();

    /** {@code isWaiting} says whether the calling thread's transaction sees the row of a delivery id. */
    NamedEvents(BiPredicate<StoreId, String> isWaiting) {
        this.isWaiting = isWaiting;
    }

    void replacing(StoreId store, String hash, Object event, Envelope envelope) {
        var name = new Name(store, hash);
        var transaction = TransactionOutcome.current();
        remove(name, copies(name, envelope.handler()::equals), new Removed(Removal.REPLACED, transaction));
        add(name, event, envelope.handler(), new Copy(envelope.deliveryId(), transaction, new ArrayList<>()));
    }

    void cancelling(StoreId store, String hash) {
        var name = new Name(store, hash);
        remove(name, copies(name, handler -> true), new Removed(Removal.CANCELLED, TransactionOutcome.current()));
    }

    /** A copy that its handler has finished was not removed, even if that handler cancelled or replaced its name. */
    synchronized void delivered(String deliveryId) {
        delivered.add(deliveryId);
    }

    /** The events of which at least one copy was removed in this way, in the order of firing. */
    synchronized <T> List<T> removed(Removal how, Class<T> type) {
        return firings.stream()
                .filter(firing -> type.isInstance(firing.event()))
                .filter(firing -> undelivered(firing, handler -> true)
                        .flatMap(Copy::removal)
                        .anyMatch(how::equals))
                .map(firing -> type.cast(firing.event()))
                .toList();
    }

    /** The copies of one call of {@code fire} arrive one after another, each for another handler. */
    @SuppressWarnings("ReferenceEquality") // An equal event is another call.
    private synchronized void add(Name name, Object event, String handler, Copy copy) {
        var same = firings.stream()
                .filter(firing -> firing.name().equals(name) && firing.transaction() == copy.firedIn())
                .reduce((earlier, later) -> later)
                .filter(last -> last.event() == event && !last.byHandler().containsKey(handler));
        var firing = same.orElseGet(() -> new Firing(name, event, copy.firedIn(), new HashMap<>()));
        firing.byHandler().put(handler, copy);
        if (same.isEmpty()) {
            firings.add(firing);
        }
    }

    private synchronized List<Copy> copies(Name name, Predicate<String> handlers) {
        return firings.stream()
                .filter(firing -> firing.name().equals(name))
                .flatMap(firing -> undelivered(firing, handlers))
                .filter(copy -> copy.removal().findAny().isEmpty())
                .toList();
    }

    private Stream<Copy> undelivered(Firing firing, Predicate<String> handlers) {
        return firing.byHandler().entrySet().stream()
                .filter(entry -> handlers.test(entry.getKey()))
                .map(Map.Entry::getValue)
                .filter(copy -> !copy.firedIn().isRolledBack() && !delivered.contains(copy.deliveryId()));
    }

    /** A copy may have become a dead letter, or been erased. The query holds no monitor, since it may block. */
    private void remove(Name name, List<Copy> copies, Removed removed) {
        for (Copy copy : copies) {
            if (copy.firedIn().equals(removed.transaction()) || isWaiting.test(name.store(), copy.deliveryId())) {
                synchronized (this) {
                    copy.removals().add(removed);
                }
            }
        }
    }
}
