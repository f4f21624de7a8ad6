package io.cdioutbox.internal.jdbc.sql;

import java.sql.Array;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One PostgreSQL parameter that holds at least one value. The values are all longs, all integers, or all texts or null.
 */
public record SqlArray(List<?> values) {

    public static <T> SqlArray of(List<T> items, Function<T, @Nullable Object> value) {
        return new SqlArray(items.stream().map(value).toList());
    }

    public String type() {
        return values.get(0) instanceof Long ? "int8" : values.get(0) instanceof Integer ? "int4" : "text";
    }

    /** The driver sends an array in binary only if its Java class says what it holds. */
    public Array create(Connection connection, SupportedCharacters characters) throws SQLException {
        Object[] elements =
                switch (type()) {
                    case "int8" -> values.toArray(new Long[0]);
                    case "int4" -> values.toArray(new Integer[0]);
                    default ->
                        values.stream()
                                .map(text -> text == null ? null : characters.encode((String) text))
                                .toArray(String[]::new);
                };
        return connection.createArrayOf(type(), elements);
    }
}
