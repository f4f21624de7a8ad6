package io.cdioutbox.internal.jdbc.sql;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Replaces {@code outbox_} in every name. It needs no escaping: the settings accept only plain identifiers, and a
 * schema name that was found at start has been quoted by the database.
 */
public record TablePrefix(String value) {
    private static final Pattern NAME = Pattern.compile("(INDEX (?:IF NOT EXISTS |\\()?)?\\boutbox_");

    /** An index lives in its table's schema, and its name must not repeat that. */
    public String applyTo(String sql) {
        String withoutSchema = value.substring(value.lastIndexOf('.') + 1);
        return NAME.matcher(sql)
                .replaceAll(name ->
                        Matcher.quoteReplacement(name.group(1) == null ? value : name.group(1) + withoutSchema));
    }

    public boolean hasSchema() {
        return value.contains(".");
    }

    public TablePrefix in(String quotedSchema) {
        return new TablePrefix(quotedSchema + "." + value);
    }
}
