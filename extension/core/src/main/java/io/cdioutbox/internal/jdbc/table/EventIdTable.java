package io.cdioutbox.internal.jdbc.table;

import io.cdioutbox.internal.jdbc.connection.Jdbc;
import io.cdioutbox.internal.jdbc.sql.Clause;
import io.cdioutbox.internal.jdbc.sql.ListSplitter;
import io.cdioutbox.internal.jdbc.sql.Sql;
import io.cdioutbox.internal.store.Sha256;
import java.nio.ByteBuffer;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.BooleanSupplier;

/** The table of the event ids that have been fired. It keeps hashes, so that an id of any length fits its key. */
public final class EventIdTable {
    private static final Sql OLDEST =
            Sql.indexed("SELECT id_hash FROM outbox_event_id WHERE fired_at < ? ORDER BY fired_at {LIMIT}");

    private EventIdTable() {}

    /** The SHA-256 of the name's length in four bytes, then the UTF-16 units of the name and of the id. */
    public static byte[] hash(String typeName, String eventId) {
        var bytes = ByteBuffer.allocate(Integer.BYTES + (typeName.length() + eventId.length()) * Character.BYTES);
        bytes.putInt(typeName.length()).asCharBuffer().put(typeName).put(eventId);
        return Sha256.newDigest().digest(bytes.array());
    }

    /** The hash for the receipt of an event that has crossed or was replayed. No event type has this name. */
    public static byte[] hashOfReceipt(String receipt) {
        return hash("\0receipt", receipt);
    }

    /** A hash that no event has, for a write that only serves to show whether its transaction committed. */
    public static byte[] unique() {
        return hash("", UUID.randomUUID().toString());
    }

    public static boolean claim(Jdbc jdbc, byte[] hash, long firedAt) {
        return jdbc.insertIfAbsent(jdbc.dialect().claimEventId(), hash, firedAt);
    }

    /** Claims ids in their order, on a dialect that can do so with one statement, and returns how many were new. */
    public static int claimAll(Jdbc jdbc, List<byte[]> hashes, long firedAt) {
        return ListSplitter.sumOverChunks(
                hashes,
                chunk -> jdbc.update(
                        jdbc.dialect().claimEventIds(chunk.size()).orElseThrow(),
                        chunk.stream().map(hash -> List.of(hash, firedAt)).toList()));
    }

    /**
     * Marks the transaction with a row that no other ever sees. The result deletes it, and says if it was still there.
     */
    public static BooleanSupplier mark(Jdbc jdbc, long firedAt) {
        byte[] mark = unique();
        claim(jdbc, mark, firedAt);
        return () -> forget(jdbc, mark);
    }

    public static int forgetOldest(Jdbc jdbc, long firedBefore, int limit) {
        List<byte[]> oldest = jdbc.query(OLDEST, row -> row.getBytes(1), firedBefore, limit);
        return ListSplitter.sumOverChunks(oldest, chunk -> forget(jdbc, chunk, firedBefore));
    }

    /** Sets the time from which the retention of these ids counts. */
    public static void retime(Jdbc jdbc, List<byte[]> hashes, long firedAt) {
        for (List<byte[]> chunk : ListSplitter.split(hashes)) {
            Clause where = Clause.in("id_hash", chunk);
            Sql sql = Sql.locking("UPDATE outbox_event_id {BY_KEY} SET fired_at = ? WHERE " + where.text());
            jdbc.update(sql, firedAt, where.values());
        }
    }

    /** Those of the hashes that are there. */
    public static Set<ByteBuffer> existing(Jdbc jdbc, List<byte[]> hashes) {
        var found = new HashSet<ByteBuffer>();
        for (List<byte[]> chunk : ListSplitter.split(hashes)) {
            Clause where = Clause.in("id_hash", chunk);
            Sql sql = Sql.indexed("SELECT id_hash FROM outbox_event_id WHERE " + where.text());
            found.addAll(jdbc.query(sql, row -> ByteBuffer.wrap(row.getBytes(1)), where.values()));
        }
        return found;
    }

    /** The time that is stored with an id, if it is there. */
    public static Optional<Long> timeOf(Jdbc jdbc, byte[] hash) {
        Sql stored = Sql.indexed("SELECT fired_at FROM outbox_event_id WHERE id_hash = ?");
        return jdbc.query(stored, row -> row.getLong(1), (Object) hash).stream().findFirst();
    }

    /** Returns whether the id was there. */
    public static boolean forget(Jdbc jdbc, byte[] hash) {
        return forget(jdbc, List.of(hash), Long.MAX_VALUE) > 0;
    }

    /** The time protects an id that another node has deleted and that has been fired again since. */
    private static int forget(Jdbc jdbc, List<byte[]> hashes, long firedBefore) {
        // The "+ 0" keeps the planner from using the index on fired_at.
        Clause where = Clause.in("id_hash", hashes).and(Clause.of("fired_at + 0 < ?", firedBefore));
        return jdbc.update(
                Sql.locking("DELETE {TARGET} FROM outbox_event_id {BY_KEY} WHERE " + where.text()), where.values());
    }
}
