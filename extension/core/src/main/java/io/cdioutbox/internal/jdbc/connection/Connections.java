package io.cdioutbox.internal.jdbc.connection;

import static java.lang.System.Logger.Level.WARNING;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.cdioutbox.internal.jdbc.sql.Sql;
import io.cdioutbox.internal.jdbc.sql.SqlErrors;
import io.cdioutbox.internal.store.Transactions;
import java.net.SocketTimeoutException;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.FutureTask;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeoutException;
import javax.sql.DataSource;

/**
 * Gives each statement a connection to the right database, and limits its wait. A dead connection looks the same as a
 * slow query. So a query that times out gets a second, long try on a connection that has just been validated.
 * Any thread may call it.
 */
@SuppressWarnings("try") // A time limit is only there to be closed.
final class Connections {
    private static final System.Logger LOG = System.getLogger(Connections.class.getName());
    private static final Duration LONGEST_TIMEOUT = Duration.ofHours(1);
    private static final int SLOW_QUERY_MARGIN = 4;
    private static final int MAX_SLOW_QUERIES = 1000;
    private static final int REFRESH_WAIT_SECONDS = 5;

    /** MySQL's default. With a longer wait, delivery would not resume within a minute after a connection dies. */
    private static final int LONGEST_LOCK_WAIT_SECONDS = 50;

    final WorkerDatabase workerDatabase;
    private final DataSource dataSource;
    private final Watchdog transactions;
    private final Duration lockingTimeout;

    /** The queries whose latest run was slow, with the timeout for their next run. */
    private final Map<Sql, Duration> slowQueries = new ConcurrentHashMap<>();

    Connections(DataSource dataSource, Watchdog transactions, WorkerDatabase workerDatabase, Duration lockWait) {
        this.dataSource = dataSource;
        this.transactions = transactions;
        this.workerDatabase = workerDatabase;
        lockingTimeout = Duration.ofSeconds(Math.max(
                transactions.networkTimeout().toSeconds(),
                Math.min(lockWait.toSeconds(), LONGEST_LOCK_WAIT_SECONDS) + 2));
    }

    static Connection open(DataSource dataSource, Transactions transactions) {
        try {
            return dataSource.getConnection();
        } catch (SQLException e) {
            throw SqlErrors.noConnection(e, transactions);
        }
    }

    Connection open() {
        return open(dataSource, transactions);
    }

    /** Runs a statement that must not run twice. */
    <T> T once(Sql sql, Work<Connection, T> work) throws SQLException {
        if (sql.access().takesLocks()) {
            return run(lockingTimeout, work);
        }
        boolean mayBeSlow = sql.access() == Sql.Access.SCANNING || sql.access() == Sql.Access.MIGRATING;
        return run(mayBeSlow ? LONGEST_TIMEOUT : transactions.networkTimeout(), work);
    }

    /** Runs a query, and repeats it after a timeout unless it takes locks or is in a transaction. */
    <T> T query(Sql sql, Work<Connection, T> work) throws SQLException {
        if (sql.access().takesLocks() || transactions.isActive()) {
            return once(sql, work);
        }
        Duration timeout = slowQueries.getOrDefault(sql, transactions.networkTimeout());
        try {
            return timed(sql, timeout, work);
        } catch (SQLException e) {
            if (!SqlErrors.isNetworkTimeout(e)) {
                throw e;
            }
            LOG.log(WARNING, "A query of the outbox got no answer in time, and is repeated on another connection");
            return timed(sql, LONGEST_TIMEOUT, work);
        }
    }

    /** Calls {@link WorkerDatabase#adopt} with a connection of the calling thread. */
    boolean refreshWorkerDatabase() throws SQLException {
        try (Connection connection = open();
                TimeLimit unused = TimeLimit.on(connection, transactions.networkTimeout())) {
            return workerDatabase.adopt(connection);
        }
    }

    /**
     * The database may have been restarted or replaced. Only a worker, which has no caller's tenant, is sure to reach
     * it.
     */
    private void refreshOnWorker(Executor workers) {
        var refresh = new FutureTask<>(this::refreshWorkerDatabase);
        try {
            workers.execute(refresh);
            refresh.get(REFRESH_WAIT_SECONDS, SECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } catch (ExecutionException | TimeoutException | RejectedExecutionException unanswered) {
            // The last known database then stays in force.
        }
    }

    private <T> T timed(Sql sql, Duration timeout, Work<Connection, T> work) throws SQLException {
        return run(timeout, connection -> {
            long begun = System.nanoTime();
            T result = work.run(connection);
            Duration next = Duration.ofNanos((System.nanoTime() - begun) * SLOW_QUERY_MARGIN);
            if (next.compareTo(transactions.networkTimeout()) <= 0) {
                slowQueries.remove(sql);
            } else if (slowQueries.size() < MAX_SLOW_QUERIES) {
                slowQueries.put(sql, next);
            }
            return result;
        });
    }

    private <T> T run(Duration timeout, Work<Connection, T> work) throws SQLException {
        boolean inTransaction = transactions.isActive();
        try (Connection connection = open()) {
            if (!inTransaction
                    && timeout.compareTo(transactions.networkTimeout()) > 0
                    && !timeout.equals(lockingTimeout)) {
                requireAnswer(connection);
            }
            try (TimeLimit unused =
                    inTransaction ? transactions.limit(connection, timeout) : TimeLimit.on(connection, timeout)) {
                if (!workerDatabase.isTargetOf(connection)) {
                    transactions.executor().ifPresent(this::refreshOnWorker);
                    workerDatabase.require(connection);
                }
                return work.run(connection);
            } catch (SQLException e) {
                if (SqlErrors.stateClass(SqlErrors.fromDriver(e)).equals("08")) {
                    BrokenConnections.evict(connection);
                }
                throw e;
            }
        }
    }

    private void requireAnswer(Connection connection) throws SQLException {
        if (!connection.isValid((int) transactions.networkTimeout().toSeconds())) {
            BrokenConnections.evict(connection);
            throw new SQLException("The connection does not answer", "08006", new SocketTimeoutException());
        }
    }

    interface Work<R, T> {
        T run(R resource) throws SQLException;
    }
}
