package io.cdioutbox.internal.jdbc.schema;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cdioutbox.internal.jdbc.connection.Jdbc;
import io.cdioutbox.internal.jdbc.sql.Sql;
import io.cdioutbox.internal.jdbc.sql.SqlErrors;
import io.cdioutbox.internal.jdbc.sql.TablePrefix;
import io.cdioutbox.internal.store.StoreException;
import io.cdioutbox.internal.store.StoreException.Kind;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/**
 * Brings the tables up to date, from the files that the jar ships for those who migrate by other means.
 *
 * <p>Most databases commit each DDL statement, so a file may be left half done. Every statement in it can therefore
 * run again, and the last one records the version.
 */
public final class SchemaMigrations {
    /** The files, by version from 1. */
    private static final List<String> FILES = List.of("V1__create_outbox.sql");

    private static final Sql STORED = Sql.plain("""
            SELECT version, oldest_usable_version, oldest_usable_release FROM outbox_schema_version
            ORDER BY version DESC""");

    private final Jdbc jdbc;
    private final TablePrefix prefix;

    public SchemaMigrations(Jdbc jdbc, TablePrefix prefix) {
        this.jdbc = jdbc;
        this.prefix = prefix;
    }

    public void validate() {
        int version = storedVersion();
        if (version < FILES.size()) {
            throw SqlErrors.misconfigured("""
                    %sschema_version %s, and this cdi-outbox needs version %d. Run the files from %s on in the \
                    jar's %s, and let this user read and write the tables; or set outbox.schema=create.""".formatted(
                            prefix.value(),
                            version == 0 ? "is missing, empty or unreadable" : "is at version " + version,
                            FILES.size(),
                            FILES.get(version),
                            directory()));
        }
    }

    public void migrate() {
        if (storedVersion() >= FILES.size()) {
            return;
        }
        try {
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
        List<Stored> versions;
        try {
            versions = jdbc.query(STORED, row -> new Stored(row.getInt(1), row.getInt(2), row.getString(3)));
        } catch (StoreException e) {
            if (e.kind() != Kind.MISCONFIGURED) {
                throw e;
            }
            return 0;
        }
        if (versions.isEmpty()) {
            return 0;
        }
        Stored newest = versions.get(0);
        if (newest.oldestUsableVersion() > FILES.size()) {
            throw SqlErrors.misconfigured(
                    """
                    The tables %s* are at schema version %d, which needs cdi-outbox %s or later. This cdi-outbox \
                    is older: it knows schema version %d. Upgrade it.""".formatted(prefix.value(), newest.version(), newest.oldestUsableRelease(), FILES.size()));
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
