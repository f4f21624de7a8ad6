package io.cdioutbox.internal.jdbc.schema;

import static java.lang.System.Logger.Level.WARNING;

import io.cdioutbox.internal.jdbc.connection.Jdbc;
import io.cdioutbox.internal.jdbc.sql.Sql;
import io.cdioutbox.internal.store.StoreException;
import java.util.Optional;
import java.util.TreeMap;

/**
 * Finds the schema in which the tables' names resolve at start. Every later statement names it, since an application
 * may switch a connection to a tenant's schema, and that may have outbox tables too.
 */
final class SchemaResolver {
    private static final System.Logger LOG = System.getLogger(SchemaResolver.class.getName());
    private static final Sql LIVE_NODES = Sql.plain("SELECT COUNT(*) FROM outbox_lease WHERE expires_at > {NOW}");
    private static final Sql WAITING = Sql.scanning("SELECT COUNT(*) FROM outbox_delivery");

    private SchemaResolver() {}

    /** Returns {@code jdbc} with qualified table names, and warns of events in other schemas that no node delivers. */
    static Jdbc qualify(Jdbc jdbc) {
        record Found(String schema, boolean isDefault) {}
        Optional<Sql> schemas = jdbc.dialect().schemasWithTables();
        if (schemas.isEmpty() || jdbc.prefix().hasSchema()) {
            return jdbc;
        }
        Jdbc qualified = jdbc;
        var stranded = new TreeMap<String, Long>();
        for (Found found : jdbc.query(schemas.get(), row -> new Found(row.getString(1), row.getBoolean(2)))) {
            Jdbc there = jdbc.with(jdbc.prefix().in(found.schema()));
            if (found.isDefault()) {
                qualified = there;
            } else {
                stranded.put(found.schema(), countUnserved(there));
            }
        }
        stranded.values().removeIf(count -> count == 0);
        if (!stranded.isEmpty()) {
            String message = ("The outbox delivers from %sdelivery. These schemas have such a table too, with events"
                            + " that no node seems to serve: %s. If they are this application's, move them: see"
                            + " \"Tenants\" in docs/databases.md.")
                    .formatted(qualified.prefix().value(), stranded);
            LOG.log(WARNING, () -> message.replaceAll("\\p{Cntrl}", "?"));
        }
        return qualified;
    }

    private static long countUnserved(Jdbc there) {
        try {
            return there.numbers(LIVE_NODES).get(0) > 0
                    ? 0
                    : there.numbers(WAITING).get(0);
        } catch (StoreException e) {
            if (e.kind() == StoreException.Kind.UNREACHABLE) {
                throw e;
            }
            return 0; // Tables that this user cannot read belong to another application.
        }
    }
}
