package io.cdioutbox.internal.jdbc.notify;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cdioutbox.internal.jdbc.connection.Jdbc;
import io.cdioutbox.internal.jdbc.sql.Sql;
import io.cdioutbox.spi.WakeSignal;
import java.util.UUID;
import java.util.concurrent.Executor;
import java.util.function.Consumer;

/**
 * Sends PostgreSQL's {@code NOTIFY}, and does nothing on other databases. It is sent after the commit. Inside the
 * transaction it would take a global lock and forbid an XA prepare.
 */
public final class NotifySignal implements WakeSignal {
    private static final Sql NOTIFY = Sql.plain("SELECT pg_notify(?, ?)");

    private final Jdbc jdbc;
    private final Executor executor;
    private final String channel;

    public NotifySignal(Jdbc jdbc, String tablePrefix, Executor executor) {
        this.jdbc = jdbc;
        this.executor = executor;
        // A digest, because a prefix may be too long for a channel's name, and have a dot in it.
        channel = "outbox_"
                + UUID.nameUUIDFromBytes(tablePrefix.getBytes(UTF_8)).toString().replace("-", "");
    }

    @Override
    public void send(String message) {
        if (isPostgres()) {
            jdbc.query(NOTIFY, row -> true, channel, message);
        }
    }

    @Override
    public Subscription listen(Consumer<String> receiver) {
        if (!isPostgres()) {
            return () -> {};
        }
        var listener = new NotifyListener(jdbc, channel, receiver, executor);
        executor.execute(listener::run);
        return listener;
    }

    private boolean isPostgres() {
        return jdbc.dialect().name().equals("postgresql");
    }
}
