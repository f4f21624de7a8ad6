package io.cdioutbox.internal.jdbc;

import io.cdioutbox.internal.jdbc.connection.Jdbc;
import io.cdioutbox.internal.jdbc.table.EventIdTable;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.LongSupplier;

/** The tables that a data source led to at start. Any thread may call it. */
public final class FoundTables {
    /** The row of the event ids that names the tables' tenant, by a {@link #markOf mark} in place of its time. */
    private static final byte[] OWNER = EventIdTable.hash("\0owner", "");

    private final Jdbc jdbc;
    private final LongSupplier clock;
    /** The table prefix without quotes, after a dot. It has the schema if that is known. */
    private final String prefix;

    FoundTables(Jdbc jdbc, LongSupplier clock) {
        this.jdbc = jdbc;
        this.clock = clock;
        prefix = '.' + jdbc.prefix().value().replaceAll("[\"`\\[\\]]", "").toLowerCase(Locale.ROOT);
    }

    /** Part of the stored format. As a time it is so far ahead that no clean-up removes its row. */
    public static long markOf(String tenant) {
        return ByteBuffer.wrap(EventIdTable.hash("\0owner", tenant)).getLong() >>> 2 | 1L << 62;
    }

    /** The mark of the tenant that last used these tables, if one has. */
    public Optional<Long> owner() {
        return EventIdTable.timeOf(jdbc, OWNER);
    }

    /** Returns false if another node has just marked them. */
    public boolean setFirstOwner(String tenant) {
        return EventIdTable.claim(jdbc, OWNER, markOf(tenant));
    }

    public void setOwner(String tenant) {
        EventIdTable.retime(jdbc, List.of(OWNER), markOf(tenant));
    }

    /**
     * Whether a row that is written here can be seen there. A cloned database may have the same identity, so equal names
     * are only the reason to try that. The clean-up removes the row in time if this node dies here.
     */
    public boolean areSameAs(FoundTables other) {
        if (!(prefix.endsWith(other.prefix) || other.prefix.endsWith(prefix)) || !jdbc.mayShareDatabase(other.jdbc)) {
            return false;
        }
        byte[] marker = EventIdTable.unique();
        EventIdTable.claim(jdbc, marker, clock.getAsLong() + Duration.ofDays(1).toMillis());
        try {
            return EventIdTable.forget(other.jdbc, marker);
        } finally {
            EventIdTable.forget(jdbc, marker);
        }
    }
}
