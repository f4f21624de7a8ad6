package io.cdioutbox.internal.jdbc.dialect;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatNoException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cdioutbox.internal.jdbc.sql.Clause;
import io.cdioutbox.internal.jdbc.sql.SqlErrors;
import io.cdioutbox.internal.store.StoreException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

public class DialectsTest {
    private static final Duration LEASE = Duration.ofSeconds(10);

    @Test
    void takesADialectThatNeverRanOnlyWhenItIsNamed() {
        assertThatThrownBy(() -> Dialects.choose(null, "Oracle", LEASE))
                .hasMessageContainingAll("not been run against a real server", "outbox.dialect=oracle");
        assertThatThrownBy(() -> Dialects.choose(null, "Microsoft SQL Server", LEASE))
                .hasMessageContaining("outbox.dialect=sqlserver");

        assertThat(Dialects.choose("oracle", "Oracle", LEASE).name()).isEqualTo("oracle");
    }

    @Test
    void namesAnUnknownDatabaseAndTheChoices() {
        assertThatThrownBy(() -> Dialects.choose(null, "Apache Derby", LEASE))
                .hasMessageContainingAll("Apache Derby", "postgresql", "outbox.dialect");
    }

    @ParameterizedTest
    @ValueSource(strings = {"mysql", "h2", "sqlite", "oracle", "sqlserver"})
    void shipsTheSameTablesAndColumnsForEveryDatabase(String dialect) throws IOException {
        assertThat(names(dialect)).contains("outbox_delivery", "payload").isEqualTo(names("postgresql"));
    }

    @ParameterizedTest
    @CsvSource({
        "5.7.44-log, '', '', 5.7.44",
        "10.1.48-MariaDB, '', '', 10.1.48",
        "8.0.11-TiDB-v8.5.0, '', '', TiDB",
        "11.4.5-MariaDB, wsrep_on, ON, Galera",
        "8.4.0, group_replication_single_primary_mode, OFF, many primaries"
    })
    void refusesAMySqlThatCannotKeepOrder(String version, String variable, String value, String reason) {
        assertThatThrownBy(() -> MySqlDialect.requireOrder(
                        Map.of("version", version, variable, value, "group_replication_group_name", "group")))
                .hasMessageContaining(reason);
    }

    @Test
    void takesAMySqlWithOneWriter() {
        assertThatNoException().isThrownBy(() -> {
            MySqlDialect.requireOrder(Map.of("version", "10.11.6-MariaDB", "wsrep_on", "ON", "wsrep_provider", "none"));
            MySqlDialect.requireOrder(Map.of("version", "8.4.0", "group_replication_single_primary_mode", "ON"));
        });
    }

    @Test
    void refusesAnIsolationAtWhichSqlServerLocksWhatItReads() {
        var dialect = new SqlServerDialect();
        dialect.verifyIsolation(Connection.TRANSACTION_READ_COMMITTED);

        assertThatThrownBy(() -> dialect.verifyIsolation(Connection.TRANSACTION_REPEATABLE_READ))
                .hasMessageContaining("READ COMMITTED");
    }

    @ParameterizedTest
    @CsvSource({
        "sqlserver, S0002, 9002",
        "sqlserver, S0001, 3906",
        "sqlserver, S0001, 40613",
        "oracle, 72000, 1653",
        "oracle, 72000, 16000"
    })
    void takesAFullOrReadOnlyDatabaseForAnOutageAndQuotesIt(String name, String state, int code) {
        var e = new SQLException("its own words", state, code);

        StoreException translated =
                SqlErrors.failed(e, Dialects.choose(name, "", LEASE).kindOf(e), "INSERT");

        assertThat(translated.kind()).isEqualTo(StoreException.Kind.UNREACHABLE);
        assertThat(translated).hasMessageContaining("its own words");
    }

    @Test
    void putsNoMoreValuesInOneListThanOracleTakes() {
        Clause clause = Clause.in("handler", IntStream.range(0, 513).boxed().toList());

        assertThat(clause.text().split("IN")).allMatch(list -> list.split(",").length <= 1000);
        assertThat(clause.text().chars().filter(c -> c == '?'))
                .hasSize(clause.values().size());
    }

    public static String script(String dialect) throws IOException {
        var script = new StringBuilder();
        for (String name : List.of("V1__create_outbox.sql", "V2__extend_outbox.sql")) {
            try (InputStream file = Dialect.class.getResourceAsStream("/io/cdioutbox/schema/" + dialect + "/" + name)) {
                script.append(new String(file.readAllBytes(), StandardCharsets.UTF_8));
            }
        }
        return script.toString();
    }

    private static List<String> names(String dialect) throws IOException {
        return Pattern.compile("(?m)(?:TABLE (?:IF NOT EXISTS )?|^ {4})([a-z_]+) +[^= ]")
                .matcher(script(dialect))
                .results()
                .map(name -> name.group(1))
                .toList();
    }
}
