package io.cdioutbox.compatibility;

import static java.util.Collections.nCopies;

import io.cdioutbox.databases.TestDatabase;
import jakarta.json.JsonNumber;
import jakarta.json.JsonObject;
import jakarta.json.JsonString;
import jakarta.json.JsonValue;
import jakarta.json.spi.JsonProvider;
import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Files;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;

/** Rows as JSON Lines, {@code {"table":{"column":value}}}, with each value exactly as the driver gives it. */
final class Dump {
    private static final JsonProvider JSON = JsonProvider.provider();
    private static final String BYTES = "hex";
    private static final String DELIVERY = "outbox_delivery";

    private Dump() {}

    static List<String> of(TestDatabase database, String... tables) throws SQLException {
        var lines = new ArrayList<String>();
        try (var connection = database.connect();
                var statement = connection.createStatement()) {
            for (var table : tables) {
                try (var rows = statement.executeQuery("SELECT * FROM " + table + " ORDER BY 1")) {
                    while (rows.next()) {
                        lines.add(JSON.createObjectBuilder()
                                .add(table, json(rows))
                                .build()
                                .toString());
                    }
                }
            }
        }
        return lines;
    }

    /** Makes an empty database what the release left behind, with none of this build's code. */
    static void restore(Release release, Make make, TestDatabase database) throws IOException, SQLException {
        database.execute(SchemaFiles.statements(release, make).toArray(String[]::new));
        try (var connection = database.connect()) {
            for (var line : Files.readAllLines(release.rows(make))) {
                for (var row : parse(line).entrySet()) {
                    insert(connection, make, row.getKey(), row.getValue().asJsonObject());
                }
            }
        }
        if (make.hasIdentityColumn()) {
            var next = database.column("SELECT max(id) + 1 FROM " + DELIVERY).get(0);
            database.execute("ALTER TABLE " + DELIVERY + " ALTER COLUMN id RESTART WITH " + next);
        }
    }

    static JsonObject parse(String line) {
        try (var reader = JSON.createReader(new StringReader(line))) {
            return reader.readObject();
        }
    }

    private static JsonObject json(ResultSet row) throws SQLException {
        var json = JSON.createObjectBuilder();
        for (int i = 1; i <= row.getMetaData().getColumnCount(); i++) {
            var column = row.getMetaData().getColumnName(i).toLowerCase(Locale.ROOT);
            var value = row.getObject(i);
            if (value instanceof Number number) {
                json.add(column, number.longValue());
            } else if (value instanceof byte[] bytes) {
                json.add(
                        column,
                        JSON.createObjectBuilder().add(BYTES, HexFormat.of().formatHex(bytes)));
            } else if (value != null) {
                json.add(column, row.getString(i));
            }
        }
        return json.build();
    }

    private static void insert(Connection connection, Make make, String table, JsonObject row) throws SQLException {
        var sql = "INSERT INTO %s (%s) %s VALUES (%s)"
                .formatted(
                        table,
                        String.join(", ", row.keySet()),
                        make.hasIdentityColumn() && table.equals(DELIVERY) ? "OVERRIDING SYSTEM VALUE" : "",
                        String.join(", ", nCopies(row.size(), "?")));
        try (var insert = connection.prepareStatement(sql)) {
            int index = 1;
            for (var value : row.values()) {
                insert.setObject(index++, sqlValue(value));
            }
            insert.executeUpdate();
        }
    }

    private static Object sqlValue(JsonValue value) {
        if (value instanceof JsonNumber number) {
            return number.longValueExact();
        }
        return value instanceof JsonString text
                ? text.getString()
                : HexFormat.of().parseHex(value.asJsonObject().getString(BYTES));
    }
}
