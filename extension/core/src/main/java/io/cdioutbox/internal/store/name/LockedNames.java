package io.cdioutbox.internal.store.name;

import static java.util.Objects.requireNonNull;

import io.cdioutbox.internal.store.Envelope;
import io.cdioutbox.internal.store.NewRow;
import io.cdioutbox.internal.store.Row;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;

/**
 * The copies under some names, while one transaction has locked them. Its thread owns them.
 *
 * <p>A replaced row is deleted at once, but a call that is running may still commit: otherwise constant replacing would
 * starve its handler. The generations let it do so once, and only until a later copy has committed or been cancelled.
 */
public final class LockedNames {
    private final NameStore store;

    /** Sorted by hash, so that two transactions take their locks in the same order. */
    private final Map<String, List<NamedCopy>> copies = new TreeMap<>();

    private LockedNames(NameStore store) {
        this.store = store;
    }

    /** Locks the names, and stores them after the work. With no names, the work runs as it is. */
    static <T> T during(NameStore store, Stream<String> hashes, Function<LockedNames, T> work) {
        var names = new LockedNames(store);
        hashes.forEach(hash -> names.copies.put(hash, new ArrayList<>()));
        if (names.copies.isEmpty()) {
            return work.apply(names);
        }
        return store.atomically(() -> {
            names.copies.forEach((hash, copies) -> copies.addAll(NamedCopy.readAll(store.lock(hash))));
            T result = work.apply(names);
            names.copies.forEach((hash, copies) -> store.save(hash, NamedCopy.write(copies)));
            return result;
        });
    }

    /** The row that had {@code oldId} and {@code oldDueAt} now has this lane and id. */
    public void moved(Envelope row, long oldId, long oldDueAt, long lane, long id) {
        copiesOf(row).removeIf(copy -> copy.deliveryId().equals(row.deliveryId()) && !copy.isRow(oldId, oldDueAt));
        copiesOf(row).replaceAll(copy -> copy.deliveryId().equals(row.deliveryId()) ? copy.movedTo(lane, id) : copy);
    }

    /** The row has left the waiting events. If it comes back as a replayed dead letter, it has no name. */
    public void removed(Envelope row) {
        copiesOf(row).removeIf(copy -> copy.deliveryId().equals(row.deliveryId()));
    }

    boolean acknowledge(Row row, Predicate<List<Row>> delete, Consumer<Row> replaced) {
        NameMark mark = NameMark.of(row.envelope()).orElseThrow();
        List<NamedCopy> ofName = copiesOf(row.envelope());
        if (ofName.stream().anyMatch(copy -> copy.letsFinish(mark))) {
            ofName.replaceAll(copy -> copy.letsFinish(mark) ? copy.settledUpTo(mark) : copy);
            replaced.accept(row);
            return true;
        }
        boolean deleted = delete.test(List.of(row));
        if (deleted) {
            removed(row.envelope());
        }
        return deleted;
    }

    /** Inserts a row, in place of its handler's copy under the same name if it has one, and returns its id. */
    public long insert(NewRow row, ToLongFunction<NewRow> insert) {
        NewRow.Name name = row.name();
        if (name == null) {
            return insert.applyAsLong(row);
        }
        Optional<NamedCopy> replaced = delete(
                        name.hashes(), copy -> name.handlers().contains(copy.handler()))
                .stream()
                .findFirst();
        // A name that was not in use starts at random, so that no call from its last use fits its generations.
        long previous = replaced.map(NamedCopy::generation)
                .orElseGet(() -> ThreadLocalRandom.current().nextLong() >>> 2);
        long settled = replaced.map(NamedCopy::settled).orElse(previous);
        var mark = new NameMark(name.hashes().get(0), previous + 1);
        Envelope envelope = mark.putOn(row.envelope());
        long id = insert.applyAsLong(new NewRow(envelope, row.body(), row.notBefore()));
        copiesOf(envelope)
                .add(new NamedCopy(
                        envelope.handler(),
                        envelope.queue(),
                        row.lane(),
                        id,
                        envelope.deliveryId(),
                        mark.generation(),
                        settled));
        return id;
    }

    /** Deletes the wanted copies, and returns those whose rows were still there. */
    List<NamedCopy> delete(List<String> hashes, Predicate<NamedCopy> wanted) {
        var deleted = new ArrayList<NamedCopy>();
        for (String hash : hashes) {
            List<NamedCopy> ofName = requireNonNull(copies.get(hash));
            ofName.stream().filter(wanted).filter(store::delete).forEach(deleted::add);
            ofName.removeIf(wanted);
        }
        return deleted;
    }

    private List<NamedCopy> copiesOf(Envelope row) {
        return NameMark.of(row).map(mark -> copies.get(mark.hash())).orElseGet(ArrayList::new);
    }
}
