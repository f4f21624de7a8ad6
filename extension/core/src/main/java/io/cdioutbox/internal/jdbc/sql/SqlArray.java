package io.cdioutbox.internal.jdbc.sql;

import java.sql.Array;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One parameter that holds many values, of the type {@code int8}, {@code int4} or {@code text}. */
public record SqlArray(String type, List<?> values) {

    public static <T> SqlArray of(String type, List<T> items, Function<T, @Nullable Object> value) {
        return new SqlArray(type, items.stream().map(value).toList());
    }

    /** The driver sends an array in binary only if its Java class says what it holds. */
    public Array create(Connection connection, SupportedCharacters repertoire) throws SQLException {
        Object[] elements =
                switch (type) {
                    case "int8" -> values.toArray(new Long[0]);
                    case "int4" -> values.toArray(new Integer[0]);
                    default ->
                        values.stream()
                                .map(text -> text == null ? null : repertoire.encode((String) text))
                                .toArray(String[]::new);
                };
        return connection.createArrayOf(type, elements);
    }
}
