package io.cdioutbox.internal.jdbc.sql;

/** A parameter that is searched for within {@link StoredText}. A space at its end is not escaped, since more may follow. */
public record TextPart(String text) {
    public String encode(SupportedCharacters characters) {
        String followed = characters.encode(text + '.');
        return followed.substring(0, followed.length() - 1);
    }
}
