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
 * Lends each statement a connection to the right database, and sees that its wait has an end. Nothing tells a silent
 * connection from a slow query, so a query that runs out of time gets a second, long try on a connection that has just
 * answered. Any thread may call it.
 */
@SuppressWarnings("try") // A time limit is only there to be closed.
public final class Connections {
    private static final System.Logger LOG = System.getLogger(Connections.class.getName());
    private static final Duration LONGEST = Duration.ofHours(1);
    private static final int SLOWER_NEXT_TIME = 4;
    private static final int MAX_SLOW_QUERIES = 1000;
    private static final int ROUTE_WAIT_SECONDS = 5;

    /** MySQL's default. With more, delivery would not be back within a minute of a silence. */
    private static final int LONGEST_LOCK_WAIT_SECONDS = 50;

    private final DataSource dataSource;
    private final Watchdog transactions;
    private final WorkerDatabase home;
    private final Duration patienceForLocks;

    /** The queries whose latest run was slow, with how long the next may take. */
    private final Map<Sql, Duration> slow = new ConcurrentHashMap<>();

    public Connections(DataSource dataSource, Watchdog transactions, WorkerDatabase home, Duration lockWait) {
        this.dataSource = dataSource;
        this.transactions = transactions;
        this.home = home;
        patienceForLocks = Duration.ofSeconds(Math.max(
                transactions.limit().toSeconds(), Math.min(lockWait.toSeconds(), LONGEST_LOCK_WAIT_SECONDS) + 2));
    }

    public static Connection open(DataSource dataSource, Transactions transactions) {
        try {
            return dataSource.getConnection();
        } catch (SQLException e) {
            throw SqlErrors.noConnection(e, transactions);
        }
    }

    public Connection open() {
        return open(dataSource, transactions);
    }

    public Watchdog transactions() {
        return transactions;
    }

    /** Runs a statement that must not run twice. */
    public <T> T once(Sql sql, Work<Connection, T> work) throws SQLException {
        if (sql.access().takesLocks()) {
            return run(patienceForLocks, work);
        }
        boolean mayBeSlow = sql.access() == Sql.Access.SCANNING || sql.access() == Sql.Access.MIGRATING;
        return run(mayBeSlow ? LONGEST : transactions.limit(), work);
    }

    public <T> T query(Sql sql, Work<Connection, T> work) throws SQLException {
        if (sql.access().takesLocks() || transactions.isActive()) {
            return once(sql, work);
        }
        Duration patience = slow.getOrDefault(sql, transactions.limit());
        try {
            return timed(sql, patience, work);
        } catch (SQLException e) {
            if (!SqlErrors.isSilence(e)) {
                throw e;
            }
            LOG.log(WARNING, "A query of the outbox got no answer in time, and is repeated on another connection");
            return timed(sql, LONGEST, work);
        }
    }

    /** As {@link WorkerDatabase#moveTo}, for the database that the calling thread is given. */
    public boolean followRoute() throws SQLException {
        try (Connection connection = open();
                TimeLimit unused = TimeLimit.on(connection, transactions.limit())) {
            return home.moveTo(connection);
        }
    }

    /** The home may have been restarted or replaced. Only a thread without the caller's context is sure to be led there. */
    private void followWorkersRoute(Executor workers) {
        var following = new FutureTask<>(this::followRoute);
        try {
            workers.execute(following);
            following.get(ROUTE_WAIT_SECONDS, SECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } catch (ExecutionException | TimeoutException | RejectedExecutionException unanswered) {
            // Then the home that was last known decides.
        }
    }

    private <T> T timed(Sql sql, Duration patience, Work<Connection, T> work) throws SQLException {
        return run(patience, connection -> {
            long begun = System.nanoTime();
            T result = work.run(connection);
            Duration next = Duration.ofNanos((System.nanoTime() - begun) * SLOWER_NEXT_TIME);
            if (next.compareTo(transactions.limit()) <= 0) {
                slow.remove(sql);
            } else if (slow.size() < MAX_SLOW_QUERIES) {
                slow.put(sql, next);
            }
            return result;
        });
    }

    private <T> T run(Duration patience, Work<Connection, T> work) throws SQLException {
        boolean inTransaction = transactions.isActive();
        try (Connection connection = open()) {
            if (!inTransaction && patience.compareTo(transactions.limit()) > 0 && !patience.equals(patienceForLocks)) {
                requireAnswer(connection);
            }
            try (TimeLimit unused =
                    inTransaction ? transactions.limit(connection, patience) : TimeLimit.on(connection, patience)) {
                if (!home.isHome(connection)) {
                    transactions.executor().ifPresent(this::followWorkersRoute);
                    home.require(connection);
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
        if (!connection.isValid((int) transactions.limit().toSeconds())) {
            BrokenConnections.evict(connection);
            throw new SQLException("The connection does not answer", "08006", new SocketTimeoutException());
        }
    }

    public interface Work<R, T> {
        T run(R resource) throws SQLException;
    }
}
