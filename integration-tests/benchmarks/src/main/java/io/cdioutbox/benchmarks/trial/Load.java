package io.cdioutbox.benchmarks.trial;

import java.util.function.IntUnaryOperator;

/**
 * The events of a workload and what their handler does, the same for every system.
 *
 * @param keys how many keys keep their order, or 0 if no order is promised
 * @param keyOf gives an event's key from its number
 * @param payloadSize the bytes of an event as JSON
 * @param perTransaction the events that a producer fires in one transaction
 * @param sharing the most events that may share a transaction of a handler that takes one at a time
 * @param latency true if the time of each arrival counts, and not the rate
 */
public record Load(
        Work work,
        int keys,
        IntUnaryOperator keyOf,
        int payloadSize,
        int perTransaction,
        int sharing,
        boolean latency,
        Database database) {

    /** What a handler does with an event. */
    public enum Work {
        /** Nothing in the database, as when it only calls out. */
        CALL,
        /** Inserts a row. */
        WRITE,
        /** Inserts a row, in one JDBC batch with the others where the system can. */
        WRITE_BATCH
    }

    /** Where the tables are. */
    public enum Database {
        POSTGRES,
        /** The same server, with each round trip 1 ms longer. */
        DISTANT_POSTGRES,
        MARIADB,
        MYSQL
    }

    public static Load of(Work work) {
        return new Load(work, 0, number -> number % 1000, 240, 1, 1, false, Database.POSTGRES);
    }

    public Load keys(int count) {
        return new Load(work, count, number -> number % count, payloadSize, perTransaction, sharing, latency, database);
    }

    /** Keys by Zipf's law: among 1,000, the first has a tenth of the events. */
    public Load skewedKeys(int count) {
        double goldenRatio = 0.6180339887498949;
        IntUnaryOperator zipf = number -> (int) Math.pow(count, (number * goldenRatio) % 1) - 1;
        return new Load(work, count, zipf, payloadSize, perTransaction, sharing, latency, database);
    }

    public Load payloadSize(int bytes) {
        return new Load(work, keys, keyOf, bytes, perTransaction, sharing, latency, database);
    }

    public Load perTransaction(int events) {
        return new Load(work, keys, keyOf, payloadSize, events, sharing, latency, database);
    }

    public Load forLatency() {
        return new Load(work, keys, keyOf, payloadSize, perTransaction, sharing, true, database);
    }

    public Load sharing(int events) {
        return new Load(work, keys, keyOf, payloadSize, perTransaction, events, latency, database);
    }

    public Load atDistance() {
        return on(Database.DISTANT_POSTGRES);
    }

    public Load on(Database other) {
        return new Load(work, keys, keyOf, payloadSize, perTransaction, sharing, latency, other);
    }

    public boolean onPostgres() {
        return database == Database.POSTGRES || database == Database.DISTANT_POSTGRES;
    }

    /** Whether a transaction is to handle several events. */
    public boolean grouped() {
        return work == Work.WRITE_BATCH || sharing > 1;
    }

    public boolean ordered() {
        return keys > 0;
    }

    public boolean writes() {
        return work != Work.CALL;
    }
}
