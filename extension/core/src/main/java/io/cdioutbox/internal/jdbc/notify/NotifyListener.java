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
public final class NotifyListener implements WakeSignal.Subscription {
    private static final System.Logger LOG = System.getLogger(NotifyListener.class.getName());
    private static final Duration SILENCE = Duration.ofMillis(200);
    private static final Duration AFTER_FAILURE = Duration.ofSeconds(1);
    private static final Duration BETWEEN_CHECKS = Duration.ofSeconds(30);
    private static final Duration LONGEST_ABSENCE = Duration.ofHours(1);
    private static final Duration TIME_TO_CONNECT = Duration.ofSeconds(1);

    /** Two, since an application that nests transactions cannot move with one. */
    private static final int SPARE_CONNECTIONS = 2;

    private enum Ending {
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
    private Duration absence = AFTER_FAILURE;

    public NotifyListener(Jdbc jdbc, String channel, Consumer<String> receiver, Executor executor) {
        this.jdbc = jdbc;
        this.channel = channel;
        this.receiver = receiver;
        this.executor = executor;
    }

    public void run() {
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
        await(ended, TIME_TO_CONNECT);
    }

    /** Returns how long to wait before the next try, if there is to be one. */
    @SuppressWarnings("try") // The limit is only there to be closed.
    private Optional<Duration> listenOnce() {
        try (Connection connection = jdbc.connect();
                TimeLimit unused = TimeLimit.on(connection, jdbc.transactions().limit())) {
            Ending ending = listenOn(connection);
            LOG.log(DEBUG, "Not listening for other nodes: {0}", ending);
            absence = absence.compareTo(LONGEST_ABSENCE) < 0 ? absence.multipliedBy(4) : absence;
            return ending == Ending.POOL_IS_SHORT ? Optional.of(absence) : Optional.empty();
        } catch (SQLException | RuntimeException e) {
            LOG.log(DEBUG, "The connection that listens for other nodes failed", e);
            return Optional.of(AFTER_FAILURE);
        }
    }

    private Ending listenOn(Connection connection) throws SQLException {
        Optional<DriverNotifications> notifications = DriverNotifications.of(connection);
        if (notifications.isEmpty()) {
            return Ending.CANNOT_LISTEN;
        }
        try (Statement statement = connection.createStatement()) {
            try {
                while (poolHasSpares()) {
                    // Repeating it shows a connection that has died in silence, and keeps it from counting as idle.
                    statement.execute("LISTEN " + channel);
                    absence = AFTER_FAILURE;
                    for (long end = System.nanoTime() + BETWEEN_CHECKS.toNanos(); System.nanoTime() - end < 0; ) {
                        notifications.get().await(SILENCE).forEach(receiver);
                        if (closed.getCount() == 0) {
                            return Ending.CLOSED;
                        }
                    }
                }
                return Ending.POOL_IS_SHORT;
            } finally {
                // The driver would pile up notifications for the connection's next user. If it has broken, this tells
                // the pool.
                statement.execute("UNLISTEN " + channel);
                notifications.get().await(Duration.ofMillis(1));
            }
        }
    }

    /** JDBC does not tell a pool's size, so other threads try to hold spare connections, all at the same time. */
    private boolean poolHasSpares() {
        var held = new CountDownLatch(SPARE_CONNECTIONS);
        var judged = new CountDownLatch(1);
        for (int i = 0; i < SPARE_CONNECTIONS; i++) {
            executor.execute(() -> {
                try (Connection spare = jdbc.connect()) {
                    spare.getAutoCommit(); // Some pools take a connection only at its first use.
                    held.countDown();
                    await(judged, TIME_TO_CONNECT.multipliedBy(2));
                } catch (SQLException | RuntimeException e) {
                    LOG.log(DEBUG, "The pool has no spare connection", e);
                }
            });
        }
        try {
            return await(held, TIME_TO_CONNECT);
        } finally {
            judged.countDown();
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
