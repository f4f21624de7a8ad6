package io.cdioutbox.benchmarks.trial;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;

/** One system, started on empty tables, that hands each event to {@link Trial#handle}. */
public interface Contender extends AutoCloseable {
    int WORKERS = 8;
    int POOL_SIZE = 20;

    /** The most events that a batch handler takes at once. */
    int BATCH_SIZE = 100;

    /** Runs the application's own work, then fires the events, in one transaction. */
    void commit(Business business, List<Order> events) throws Exception;

    /** Stores what is fired from now on without delivering it. */
    void pause() throws Exception;

    /** Delivers the backlog. It may return at once, or when it is done. */
    void resume() throws Exception;

    /** Stores a backlog of the events numbered below {@code count}, as fast as it can. */
    default void fill(Trial trial, int count) throws Exception {
        int producers = trial.load().ordered() ? 1 : 4;
        Producers.run(producers, count, 100, (first, size) -> commit(connection -> {}, trial.orders(first, size)));
    }

    /** Whether the database has a committed record that each event is done. It is asked once all have been handled. */
    boolean isDone() throws SQLException;

    @Override
    void close();

    /** What the application does in the transaction that fires. */
    interface Business {
        void run(Connection connection) throws Exception;
    }
}
