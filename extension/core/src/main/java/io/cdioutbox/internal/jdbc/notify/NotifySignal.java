package io.cdioutbox.internal.jdbc.notify;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cdioutbox.internal.jdbc.connection.Jdbc;
import io.cdioutbox.internal.jdbc.dialect.PostgresDialect;
import io.cdioutbox.internal.jdbc.sql.Sql;
import io.cdioutbox.spi.WakeSignal;
import java.util.UUID;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * PostgreSQL's {@code NOTIFY}, and on other databases nothing. It is sent after the commit and never within it, where it
 * would take a global lock and forbid an XA prepare.
 */
public final class NotifySignal implements WakeSignal {
    private static final Sql NOTIFY = Sql.plain("SELECT pg_notify(?, ?)");

    private final Supplier<Jdbc> prepared;
    private final Executor executor;
    private final String channel;

    public NotifySignal(Supplier<Jdbc> prepared, String tablePrefix, Executor executor) {
        this.prepared = prepared;
        this.executor = executor;
        // A digest, because a prefix may be too long for a channel's name, and have a dot in it.
        channel = "outbox_"
                + UUID.nameUUIDFromBytes(tablePrefix.getBytes(UTF_8)).toString().replace("-", "");
    }

    @Override
    public void send(String message) {
        Jdbc jdbc = prepared.get();
        if (jdbc.dialect() instanceof PostgresDialect) {
            jdbc.query(NOTIFY, row -> true, channel, message);
        }
    }

    @Override
    public Subscription listen(Consumer<String> receiver) {
        Jdbc jdbc = prepared.get();
        if (!(jdbc.dialect() instanceof PostgresDialect)) {
            return () -> {};
        }
        var listener = new NotifyListener(jdbc, channel, receiver, executor);
        executor.execute(listener::run);
        return listener;
    }
}
