package io.cdioutbox.internal.jdbc.table;

import io.cdioutbox.internal.jdbc.connection.Jdbc;
import io.cdioutbox.internal.jdbc.sql.Sql;
import io.cdioutbox.internal.jdbc.sql.StoredText;
import io.cdioutbox.spi.LeaseProvider;
import java.time.Duration;
import java.util.List;

/** Leases in a table, timed by the database's clock. */
public final class LeaseTable implements LeaseProvider {
    private static final Sql RENEW = Sql.locking("""
            UPDATE outbox_lease {BY_KEY} SET renewal = ?, expires_at = {NOW} + ?, terms = ?
            WHERE node = ? AND renewal <= ?""");
    private static final Sql INSERT = Sql.locking(
            "INSERT INTO outbox_lease (node, renewal, expires_at, terms) VALUES (?, ?, {NOW} + ?, ?) {IF_ABSENT}");
    private static final Sql READ = Sql.plain("SELECT node, renewal, terms, expires_at - {NOW} FROM outbox_lease");
    private static final Sql RELEASE =
            Sql.locking("DELETE {TARGET} FROM outbox_lease {BY_KEY} WHERE node = ? AND renewal <= ?");

    private final Jdbc jdbc;

    public LeaseTable(Jdbc jdbc) {
        this.jdbc = jdbc;
    }

    @Override
    public void renew(Lease lease, Duration duration) {
        long millis = duration.toMillis();
        if (!update(lease, millis)
                && !jdbc.insertIfAbsent(INSERT, lease.node(), lease.sequence(), millis, lease.terms())) {
            // The existing row may be from an earlier renewal, which arrived between the two statements.
            update(lease, millis);
        }
    }

    @Override
    public List<Stored> leases() {
        return jdbc.query(READ, row -> {
            var lease = new Lease(StoredText.read(row, 1), row.getLong(2), StoredText.read(row, 3));
            return new Stored(lease, row.getLong(4) <= 0);
        });
    }

    @Override
    public void release(Lease lease) {
        jdbc.update(RELEASE, lease.node(), lease.sequence());
    }

    private boolean update(Lease lease, long millis) {
        return jdbc.update(RENEW, lease.sequence(), millis, lease.terms(), lease.node(), lease.sequence()) > 0;
    }
}
