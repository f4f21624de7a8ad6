package io.cdioutbox.benchmarks.outbox;

import io.cdioutbox.benchmarks.trial.Trial;
import java.sql.SQLException;
import java.util.List;

/** Makes large tables by copying rows that cdi-outbox has stored. It alone here knows the stored format. */
final class StoredRows {
    static final String EVENTS = "outbox_delivery";

    /** An event that was crossing at the end is in both stores, or is handled and still in the first. */
    static final String COUNT_ACROSS_STORES = """
            SELECT count(*) FROM (
                SELECT substring(payload FROM '"number":(\\d+)')::int FROM outbox_delivery
                UNION SELECT substring(payload FROM '"number":(\\d+)')::int FROM billing_delivery
                EXCEPT SELECT number FROM shipments) stored""";

    private static final String UNCHANGED_COLUMNS = """
            SELECT string_agg(column_name, ', ') FROM information_schema.columns
            WHERE table_schema = 'public' AND table_name = 'outbox_delivery'
                AND column_name NOT IN ('id', 'delivery_id', 'payload', 'body_size')""";

    // The lateral look-up keeps the copies in the order of their numbers without sorting them.
    private static final String COPY = """
            CREATE TEMPORARY TABLE model AS
            SELECT *, substring(payload FROM '"number":(\\d+)')::int AS number,
                   substring(payload FROM '^.*"number":') AS head, substring(payload FROM '"number":\\d+(.*)') AS tail
            FROM outbox_delivery WHERE id > %2$d;
            CREATE INDEX ON model (number);
            ANALYZE model;
            INSERT INTO outbox_delivery (%1$s, delivery_id, payload, body_size)
            SELECT %1$s, md5(original.id || '/' || n)::uuid, head || n || tail, body_size + length(n::text) - length(number::text)
            FROM generate_series(%3$d, %4$d - 1) n, LATERAL (SELECT * FROM model WHERE number = n %% %3$d LIMIT 1) original;
            DROP TABLE model""";

    private StoredRows() {}

    static long lastId(Trial trial) throws SQLException {
        return lastId(trial, EVENTS);
    }

    static long lastId(Trial trial, String table) throws SQLException {
        return trial.query(Long.class, "SELECT coalesce(max(id), 0) FROM " + table);
    }

    /** Each store's table of waiting events. */
    static List<String> eventTables(Trial trial) throws SQLException {
        return trial.tables().stream()
                .filter(table -> table.endsWith("_delivery"))
                .toList();
    }

    /** The events that have crossed to the second store so far. */
    static long crossed(Trial trial) throws SQLException {
        return trial.query(Long.class, "SELECT last_value FROM billing_delivery_id_seq");
    }

    static boolean hasFailure(Trial trial) throws SQLException {
        return trial.query(Boolean.class, "SELECT EXISTS (SELECT FROM outbox_delivery WHERE attempts > 0)");
    }

    static void setVersion(Trial trial, int version) throws SQLException {
        trial.execute("UPDATE outbox_delivery SET type_version = " + version);
    }

    /** Repeats the rows after an id, whose events are numbered from 0, under further numbers up to {@code count}. */
    static void multiplyEvents(Trial trial, long afterId, int count) throws SQLException {
        long originals = trial.query(Long.class, "SELECT count(*) FROM outbox_delivery WHERE id > " + afterId);
        if (originals < count) {
            trial.execute(COPY.formatted(trial.query(String.class, UNCHANGED_COLUMNS), afterId, originals, count));
        }
    }

    /** Gives the head of each lane a failed attempt. */
    static void blockEveryLane(Trial trial) throws SQLException {
        trial.execute("""
                UPDATE outbox_delivery SET attempts = 1, last_exception = 'java.io.IOException', last_trace = 'down'
                WHERE (queue, lane, id) IN (SELECT queue, lane, min(id) FROM outbox_delivery GROUP BY queue, lane)""");
    }

    /** Adds a dead letter for each waiting event, each with one of this many exceptions. */
    static void copyToDeadLetters(Trial trial, int causes) throws SQLException {
        trial.execute("""
                INSERT INTO outbox_dead_letter (id, home_lane, fired_at, dead_at, attempts, type_version, body_size,
                    delivery_id, queue, handler, reason, event_type, last_exception, last_trace, event_key, payload)
                SELECT id, home_lane, fired_at, fired_at, 1, type_version, body_size, md5(delivery_id)::uuid, queue,
                    handler, 'HANDLER_FAILED', event_type, 'com.shop.Failure' || id %% %d, 'down', event_key, payload
                FROM outbox_delivery""".formatted(causes));
    }

    /** Turns the waiting events into the history of a former handler, ten for each millisecond. */
    static void moveToHistory(Trial trial) throws SQLException {
        trial.execute("""
                INSERT INTO outbox_history (home_lane, fired_at, delivered_at, attempts, type_version, body_size,
                    delivery_id, queue, handler, event_type, event_key, payload)
                SELECT home_lane, start + id / 10, start + id / 10, 1, type_version, body_size,
                    delivery_id, 'former', 'former', event_type, event_key, payload
                FROM outbox_delivery, (SELECT min(fired_at) - max(id) AS start FROM outbox_delivery) earliest ORDER BY id;
                TRUNCATE outbox_delivery""");
    }

    static void undoReplay(Trial trial) throws SQLException {
        trial.execute("TRUNCATE outbox_delivery; TRUNCATE outbox_event_id");
    }

    /** Brings the table of names up to this many rows. The added ones only take up room. */
    static void multiplyNames(Trial trial, int count) throws SQLException {
        trial.execute("""
            INSERT INTO outbox_name (name_hash, copies)
            SELECT sha256(int8send(n)), (SELECT copies FROM outbox_name LIMIT 1)
            FROM generate_series((SELECT count(*) FROM outbox_name) + 1, %d) n ORDER BY 1""".formatted(count));
    }

    /** Adds this many ids to the one that is kept. */
    static void multiplyIds(Trial trial, int count) throws SQLException {
        trial.execute("""
                INSERT INTO outbox_event_id (fired_at, id_hash)
                SELECT fired_at - n, sha256(id_hash || int4send(n)) FROM outbox_event_id, generate_series(1, %d) n
                ORDER BY 2""".formatted(count));
    }
}
