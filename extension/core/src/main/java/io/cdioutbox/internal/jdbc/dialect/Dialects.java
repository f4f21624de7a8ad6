package io.cdioutbox.internal.jdbc.dialect;

import io.cdioutbox.internal.jdbc.sql.SqlErrors;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Picks the dialect. One that has never run against a real server is used only if {@code outbox.dialect} names it. */
public final class Dialects {
    /** The values of {@code outbox.dialect}. */
    public static final List<String> NAMES =
            List.of("postgresql", "mysql", "mariadb", "h2", "sqlite", "oracle", "sqlserver");

    private Dialects() {}

    public static Dialect choose(@Nullable String setting, String productName, Duration leaseDuration) {
        String name = setting == null ? productName : setting;
        Dialect found = named(name, leaseDuration);
        if (found == null) {
            throw SqlErrors.misconfigured("The outbox has no dialect for " + name + ". If it is compatible with one of "
                    + NAMES + ", name that in outbox.dialect.");
        }
        if (setting == null && !isTested(found)) {
            throw SqlErrors.misconfigured("The outbox's dialect for " + productName + " has not been run against a real"
                    + " server. To use it all the same, set outbox.dialect=" + found.name() + ".");
        }
        return found;
    }

    /** Whether the contract tests have passed on a real server of this database. */
    public static boolean isTested(Dialect dialect) {
        return !(dialect instanceof OracleDialect || dialect instanceof SqlServerDialect);
    }

    private static @Nullable Dialect named(String name, Duration leaseDuration) {
        return switch (name.strip().toLowerCase(Locale.ROOT)) {
            case "postgresql" -> new PostgresDialect(leaseDuration);
            case "mysql", "mariadb" -> new MySqlDialect();
            case "h2" -> new H2Dialect();
            case "sqlite" -> new SqliteDialect();
            case "oracle" -> new OracleDialect();
            case "sqlserver", "microsoft sql server" -> new SqlServerDialect();
            default -> null;
        };
    }
}
