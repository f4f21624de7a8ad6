package io.cdioutbox.internal.store.name;

import io.cdioutbox.internal.store.Envelope;
import io.cdioutbox.internal.store.Lanes;
import io.cdioutbox.internal.store.NewRow;
import io.cdioutbox.internal.store.Row;
import java.util.List;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * The changes that involve names. Whatever inserts, moves or deletes a named row locks its name first. So a cancel, a
 * replacement and an acknowledgement of one name happen one after another, and each finds the row where the last one
 * left it. Rows with no name cost no statement here. Any thread may call it.
 */
public final class Names {
    private final NameStore store;

    public Names(NameStore store) {
        this.store = store;
    }

    /** Locks the names of stored rows while {@code work} changes the rows. */
    public <T> T ofRows(Stream<Envelope> rows, Function<LockedNames, T> work) {
        return LockedNames.during(
                store, rows.flatMap(row -> NameMark.of(row).stream()).map(NameMark::hash), work);
    }

    /** Locks the names of new rows while {@code work} inserts the rows. */
    public <T> T ofNewRows(List<NewRow> rows, Function<LockedNames, T> work) {
        Stream<NewRow.Name> names = rows.stream().flatMap(row -> Stream.ofNullable(row.name()));
        return LockedNames.during(store, names.flatMap(name -> name.hashes().stream()), work);
    }

    /** Deletes the copies under these names, except the spared deliveries, and returns whether there were any. */
    public boolean cancel(List<String> hashes, Set<String> spared) {
        Predicate<NamedCopy> wanted = copy -> !spared.contains(copy.deliveryId());
        return !LockedNames.during(store, hashes.stream(), names -> names.delete(hashes, wanted))
                .isEmpty();
    }

    /**
     * Acknowledges rows, and returns whether all could be.
     *
     * @param delete deletes those of the rows that are unchanged, and says whether all were
     * @param replaced gets each row that is acknowledged although it was replaced
     */
    public boolean acknowledge(List<Row> rows, Predicate<List<Row>> delete, Consumer<Row> replaced) {
        if (!NameMark.isOnAny(rows)) {
            return delete.test(rows);
        }
        return ofRows(rows.stream().map(Row::envelope), names -> {
            List<Row> unnamed =
                    rows.stream().filter(row -> !NameMark.isOn(row.envelope())).toList();
            boolean all = unnamed.isEmpty() || delete.test(unnamed);
            for (Row row : rows) {
                if (NameMark.isOn(row.envelope())) {
                    all &= names.acknowledge(row, delete, replaced);
                }
            }
            return all;
        });
    }

    /** Runs a change that puts a row into a lane, and returns whether it did. */
    public boolean move(Row row, long lane, BooleanSupplier change) {
        return change(row, change, names -> names.moved(row.envelope(), row.id(), row.dueAt(), lane, row.id()));
    }

    /** Runs a change that takes a row from the waiting events, and returns whether it did. */
    public boolean remove(Row row, BooleanSupplier change) {
        return change(row, change, names -> names.removed(row.envelope()));
    }

    /** Whether a row was replaced by one that has no delay, and would be allowed to commit. It takes no lock. */
    public boolean mayRunReplaced(Row row) {
        NameMark mark = NameMark.of(row.envelope()).orElseThrow();
        return NamedCopy.readAll(store.read(mark.hash())).stream()
                .anyMatch(copy -> copy.letsFinish(mark) && copy.lane() >= Lanes.UNORDERED);
    }

    private boolean change(Row row, BooleanSupplier change, Consumer<LockedNames> ifChanged) {
        return ofRows(Stream.of(row.envelope()), names -> {
            boolean changed = change.getAsBoolean();
            if (changed) {
                ifChanged.accept(names);
            }
            return changed;
        });
    }
}
