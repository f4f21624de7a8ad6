package io.cdioutbox.internal.jdbc.schema;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cdioutbox.internal.jdbc.connection.Jdbc;
import io.cdioutbox.internal.jdbc.sql.Sql;
import io.cdioutbox.internal.jdbc.sql.SqlErrors;
import io.cdioutbox.internal.store.StoreException;
import io.cdioutbox.internal.store.StoreException.Kind;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/**
 * Brings the tables up to date. It runs the same files that the jar ships for users of other migration tools.
 *
 * <p>To add a version, put a file {@code V<n>__<what>.sql} into each dialect's directory under
 * {@code io/cdioutbox/schema}, and append its name to {@link #FILES}. Never change a file that has been released. Most
 * databases commit each DDL statement, so a crash may leave a file half done. Every statement must therefore be safe to
 * run again, and the last one inserts the row for the version into {@code outbox_schema_version}.
 */
final class SchemaMigrations {
    /** The files, by version from 1. */
    private static final List<String> FILES = List.of("V1__create_outbox.sql", "V2__extend_outbox.sql");

    private static final Sql STORED = Sql.plain("""
            SELECT version, oldest_usable_version, oldest_usable_release FROM outbox_schema_version
            ORDER BY version DESC""");

    private final Jdbc jdbc;

    SchemaMigrations(Jdbc jdbc) {
        this.jdbc = jdbc;
    }

    void validate() {
        int version = storedVersion();
        if (version < FILES.size()) {
            throw SqlErrors.misconfigured("""
                    %sschema_version %s, and this cdi-outbox needs version %d. Run the files from %s on in the \
                    jar's %s, and let this user read and write the tables; or set outbox.schema=create.""".formatted(
                            jdbc.prefix().value(),
                            version == 0 ? "is missing, empty or unreadable" : "is at version " + version,
                            FILES.size(),
                            FILES.get(version),
                            directory()));
        }
    }

    void migrate() {
        if (storedVersion() >= FILES.size()) {
            return;
        }
        try {
            // The first statement of version 1 creates the lock's table.
            var lock = new SchemaLock(jdbc, () -> run(statements(1).get(0)));
            while (storedVersion() < FILES.size()) {
                lock.tryWith(() -> migrateWith(lock));
            }
        } catch (StoreException e) {
            if (e.kind() == Kind.UNREACHABLE || e.kind() == Kind.CONTENDED) {
                throw e;
            }
            throw new StoreException(
                    Kind.MISCONFIGURED,
                    e.getMessage() + ". The outbox could not create its tables. Check that the schema in"
                            + " outbox.table-prefix exists and that this user may create tables there; or run the files"
                            + " in the jar's " + directory() + " yourself, and set outbox.schema=validate.",
                    e);
        }
    }

    private void migrateWith(SchemaLock lock) {
        for (int version = storedVersion() + 1; version <= FILES.size(); version++) {
            for (String statement : statements(version)) {
                if (!lock.renew()) {
                    return;
                }
                run(statement);
            }
        }
    }

    private void run(String statement) {
        jdbc.insertIfAbsent(new Sql(statement, Sql.Access.MIGRATING));
    }

    /** Zero if there are no tables. */
    private int storedVersion() {
        record Stored(int version, int oldestUsableVersion, String oldestUsableRelease) {}
        Stored newest;
        try {
            newest = jdbc.first(STORED, row -> new Stored(row.getInt(1), row.getInt(2), row.getString(3)))
                    .orElse(new Stored(0, 0, ""));
        } catch (StoreException e) {
            if (e.kind() != Kind.MISCONFIGURED) {
                throw e;
            }
            return 0;
        }
        if (newest.oldestUsableVersion() > FILES.size()) {
            throw SqlErrors.misconfigured(
                    "The tables " + jdbc.prefix().value() + "* are at schema version " + newest.version()
                            + ", which needs cdi-outbox " + newest.oldestUsableRelease()
                            + " or later. This cdi-outbox is older:"
                            + " it knows schema version " + FILES.size() + ". Upgrade it.");
        }
        return newest.version();
    }

    private String directory() {
        return "io/cdioutbox/schema/" + jdbc.dialect().name();
    }

    private List<String> statements(int version) {
        String path = "/" + directory() + "/" + FILES.get(version - 1);
        try (InputStream file = Objects.requireNonNull(SchemaMigrations.class.getResourceAsStream(path), path)) {
            String script = new String(file.readAllBytes(), UTF_8).replaceAll("--.*", "");
            return Stream.of(script.split(";"))
                    .map(String::strip)
                    .filter(statement -> !statement.isEmpty())
                    .toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
