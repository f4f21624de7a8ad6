package io.cdioutbox.servers;

import io.cdioutbox.databases.TestDatabase;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.sql.Driver;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.Collection;
import java.util.List;
import java.util.stream.Collectors;

/** A data source for a server to offer under a global JNDI name, such as {@code jdbc/shop}. XA is for PostgreSQL. */
public record Pool(String jndiName, Kind kind, TestDatabase database, int size) {

    public Pool(String jndiName, Kind kind, TestDatabase database) {
        this(jndiName, kind, database, 20);
    }

    /** How the pool's connections take part in JTA transactions. */
    public enum Kind {
        JTA,
        XA,
        NON_JTA
    }

    String id() {
        return jndiName.replace('/', '-');
    }

    boolean isH2() {
        return database.url().startsWith("jdbc:h2:");
    }

    /** The same for all pools of one driver. */
    String driverName() {
        return database.url().split(":", 3)[1];
    }

    /** One pool for each driver. */
    static Collection<Pool> byDriver(List<Pool> pools) {
        return pools.stream()
                .collect(Collectors.toMap(Pool::driverName, pool -> pool, (first, other) -> first))
                .values();
    }

    Class<? extends Driver> driver() {
        try {
            return DriverManager.getDriver(database.url()).getClass();
        } catch (SQLException e) {
            throw new IllegalStateException("No driver on the class path for " + database.url(), e);
        }
    }

    Path driverJar() {
        try {
            return Path.of(
                    driver().getProtectionDomain().getCodeSource().getLocation().toURI());
        } catch (URISyntaxException e) {
            throw new IllegalStateException(e);
        }
    }
}
