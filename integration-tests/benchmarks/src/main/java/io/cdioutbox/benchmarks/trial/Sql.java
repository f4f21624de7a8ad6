package io.cdioutbox.benchmarks.trial;

import java.util.List;

/** What a trial says differently to each make of database. */
enum Sql {
    POSTGRES(
            "bigserial",
            "SELECT string_agg(tablename, ',') FROM pg_tables WHERE schemaname = 'public'",
            "SET default_statistics_target = 10; ANALYZE ") {
        @Override
        List<String> clear(String database) {
            return List.of("""
                    SELECT pg_terminate_backend(pid) FROM pg_stat_activity
                    WHERE datname = current_database() AND backend_type = 'client backend' AND pid <> pg_backend_pid()""", "DROP SCHEMA public CASCADE", "CREATE SCHEMA public");
        }
    },
    MYSQL(
            "bigint AUTO_INCREMENT",
            "SELECT group_concat(table_name) FROM information_schema.tables WHERE table_schema = database()",
            "ANALYZE TABLE ") {
        @Override
        List<String> clear(String database) {
            return List.of("DROP DATABASE " + database, "CREATE DATABASE " + database, "USE " + database);
        }
    };

    final String generatedId;

    /** Gives the names of the tables, with commas between them. */
    final String tables;

    /** The names of the tables follow. */
    final String analyze;

    Sql(String generatedId, String tables, String analyze) {
        this.generatedId = generatedId;
        this.tables = tables;
        this.analyze = analyze;
    }

    abstract List<String> clear(String database);
}
