package io.cdioutbox.internal.jdbc.notify;

import static java.lang.System.Logger.Level.DEBUG;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.cdioutbox.internal.jdbc.connection.Jdbc;
import io.cdioutbox.internal.jdbc.connection.TimeLimit;
import io.cdioutbox.spi.WakeSignal;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.function.Consumer;

/**
 * Keeps one of the pool's connections listening, for as long as the pool can spare it. Whenever it is not listening,
 * polls do the work. One thread runs it, and any may close it.
 */
final class NotifyListener implements WakeSignal.Subscription {
    private static final System.Logger LOG = System.getLogger(NotifyListener.class.getName());
    private static final Duration RECEIVE_TIMEOUT = Duration.ofMillis(200);
    private static final Duration RETRY_DELAY = Duration.ofSeconds(1);
    private static final Duration CHECK_INTERVAL = Duration.ofSeconds(30);
    private static final Duration MAX_BACKOFF = Duration.ofHours(1);
    private static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(1);

    /** Two, since an application that nests transactions needs two connections at once. */
    private static final int SPARE_CONNECTIONS = 2;

    private enum StopReason {
        CLOSED,
        POOL_IS_SHORT,
        CANNOT_LISTEN
    }

    private final Jdbc jdbc;
    private final String channel;
    private final Consumer<String> receiver;
    private final Executor executor;
    private final CountDownLatch closed = new CountDownLatch(1);
    private final CountDownLatch ended = new CountDownLatch(1);
    private Duration backoff = RETRY_DELAY;

    NotifyListener(Jdbc jdbc, String channel, Consumer<String> receiver, Executor executor) {
        this.jdbc = jdbc;
        this.channel = channel;
        this.receiver = receiver;
        this.executor = executor;
    }

    void run() {
        try {
            Optional<Duration> pause;
            do {
                pause = listenOnce();
            } while (pause.isPresent() && !await(closed, pause.get()));
        } finally {
            ended.countDown();
        }
    }

    @Override
    public void close() {
        closed.countDown();
        await(ended, CONNECT_TIMEOUT);
    }

    /** Returns how long to wait before the next try, if there is to be one. */
    @SuppressWarnings("try") // The limit is only there to be closed.
    private Optional<Duration> listenOnce() {
        try (Connection connection = jdbc.connect();
                TimeLimit unused = TimeLimit.on(connection, jdbc.transactions().networkTimeout())) {
            StopReason reason = listenOn(connection);
            LOG.log(DEBUG, "Not listening for other nodes: {0}", reason);
            backoff = backoff.compareTo(MAX_BACKOFF) < 0 ? backoff.multipliedBy(4) : backoff;
            return reason == StopReason.POOL_IS_SHORT ? Optional.of(backoff) : Optional.empty();
        } catch (SQLException | RuntimeException e) {
            LOG.log(DEBUG, "The connection that listens for other nodes failed", e);
            return Optional.of(RETRY_DELAY);
        }
    }

    private StopReason listenOn(Connection connection) throws SQLException {
        Optional<DriverNotifications> notifications = DriverNotifications.of(connection);
        if (notifications.isEmpty()) {
            return StopReason.CANNOT_LISTEN;
        }
        try (Statement statement = connection.createStatement()) {
            try {
                while (poolHasSpares()) {
                    // Repeating LISTEN detects a dead connection, and keeps this one from counting as idle.
                    statement.execute("LISTEN " + channel);
                    backoff = RETRY_DELAY;
                    for (long end = System.nanoTime() + CHECK_INTERVAL.toNanos(); System.nanoTime() - end < 0; ) {
                        notifications.get().await(RECEIVE_TIMEOUT).forEach(receiver);
                        if (closed.getCount() == 0) {
                            return StopReason.CLOSED;
                        }
                    }
                }
                return StopReason.POOL_IS_SHORT;
            } finally {
                // The driver would otherwise pile up notifications for the connection's next user. If the connection is
                // broken, the failure also lets the pool know.
                statement.execute("UNLISTEN " + channel);
                notifications.get().await(Duration.ofMillis(1));
            }
        }
    }

    /** JDBC does not reveal a pool's size, so other threads try to hold the spare connections, all at the same time. */
    private boolean poolHasSpares() {
        var held = new CountDownLatch(SPARE_CONNECTIONS);
        var decided = new CountDownLatch(1);
        for (int i = 0; i < SPARE_CONNECTIONS; i++) {
            executor.execute(() -> {
                try (Connection spare = jdbc.connect()) {
                    spare.getAutoCommit(); // Some pools take a connection only at its first use.
                    held.countDown();
                    await(decided, CONNECT_TIMEOUT.multipliedBy(2));
                } catch (SQLException | RuntimeException e) {
                    LOG.log(DEBUG, "The pool has no spare connection", e);
                }
            });
        }
        try {
            return await(held, CONNECT_TIMEOUT);
        } finally {
            decided.countDown();
        }
    }

    private static boolean await(CountDownLatch latch, Duration limit) {
        try {
            return latch.await(limit.toMillis(), MILLISECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return true;
        }
    }
}
