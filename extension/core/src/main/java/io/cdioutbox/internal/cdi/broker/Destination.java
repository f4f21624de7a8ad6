package io.cdioutbox.internal.cdi.broker;

import java.util.Locale;

/** Where published events go, such as {@code kafka:orders}. The scheme chooses the add-on. */
record Destination(String scheme, String name) {

    /** Throws {@link IllegalArgumentException} with the remedy if the text is no destination. */
    static Destination parse(String text) {
        String[] parts = text.split(":", 2);
        if (parts.length < 2 || parts[0].isBlank() || parts[1].isBlank()) {
            throw new IllegalArgumentException(
                    '"' + text
                            + "\" is no destination. Write the broker's kind and a name, as in kafka:orders or jms:jms/orders.");
        }
        return new Destination(parts[0].strip().toLowerCase(Locale.ROOT), parts[1].strip());
    }

    /** It has no colon, which would end the key of a queue's setting in a properties file. */
    String queue() {
        return toString().replaceAll("[:/=\\s]+", ".");
    }

    @Override
    public String toString() {
        return scheme + ':' + name;
    }
}
