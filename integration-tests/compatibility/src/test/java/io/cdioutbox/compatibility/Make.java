package io.cdioutbox.compatibility;

import io.cdioutbox.databases.Databases;
import java.util.Locale;

/** The databases that are tested. */
enum Make {
    POSTGRESQL,
    MYSQL,
    MARIADB,
    H2,
    SQLITE;

    Databases start() {
        return switch (this) {
            case POSTGRESQL -> Databases.postgres();
            case MYSQL -> Databases.mysql();
            case MARIADB -> Databases.mariadb();
            case H2 -> Databases.h2();
            case SQLITE -> Databases.sqlite();
        };
    }

    /** The directory of its schema files. */
    String schema() {
        return (this == MARIADB ? MYSQL : this).toString();
    }

    /** Whether ids come from an identity column, which takes a given id only when told to, and learns nothing of it. */
    boolean hasIdentityColumn() {
        return this == POSTGRESQL || this == H2;
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
