package io.cdioutbox.internal.store.name;

import static java.lang.Long.parseLong;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.cdioutbox.internal.store.Lanes;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.List;
import java.util.stream.Stream;

/**
 * Where one handler's latest copy of a named event waits. The text of a name's copies is part of the stored format.
 *
 * @param settled the highest generation that may no longer commit
 */
public record NamedCopy(
        String handler, String queue, long lane, long id, String deliveryId, long generation, long settled) {
    /** Whether this copy has replaced the one with that mark, and no later one has committed since. */
    boolean letsFinish(NameMark earlier) {
        return settled < earlier.generation() && earlier.generation() < generation;
    }

    /**
     * Whether a row with this copy's delivery id is still this copy. A node of release 1.0.0 knows no names, so it may
     * have given the row a new id unnoticed: by promoting it, which keeps its due time, or by making a dead letter that
     * was then replayed, which does not. A row that cannot be told from a replayed one has no name, or it could be lost.
     */
    public boolean isRow(long rowId, long dueAt) {
        return rowId == id || (dueAt > 0 && Lanes.parkedUntil(dueAt) == lane);
    }

    NamedCopy movedTo(long newLane, long newId) {
        return new NamedCopy(handler, queue, newLane, newId, deliveryId, generation, settled);
    }

    NamedCopy settledUpTo(NameMark earlier) {
        return new NamedCopy(handler, queue, lane, id, deliveryId, generation, earlier.generation());
    }

    static String write(List<NamedCopy> copies) {
        return copies.stream().map(NamedCopy::write).collect(joining("\n"));
    }

    static List<NamedCopy> readAll(String text) {
        return text.lines().map(NamedCopy::read).toList();
    }

    private String write() {
        return Stream.of(handler, queue, lane, id, deliveryId, generation, settled)
                .map(word -> URLEncoder.encode(word.toString(), UTF_8))
                .collect(joining(" "));
    }

    private static NamedCopy read(String line) {
        List<String> words = Stream.of(line.split(" ", -1))
                .map(word -> URLDecoder.decode(word, UTF_8))
                .toList();
        return new NamedCopy(
                words.get(0),
                words.get(1),
                parseLong(words.get(2)),
                parseLong(words.get(3)),
                words.get(4),
                parseLong(words.get(5)),
                parseLong(words.get(6)));
    }
}
