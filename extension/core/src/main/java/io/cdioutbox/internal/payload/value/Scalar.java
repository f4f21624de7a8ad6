package io.cdioutbox.internal.payload.value;

/** A simple type whose values have a text that is the same on every JVM, as a map's key or an ordering key needs. */
public interface Scalar {

    Class<?> type();

    String text(Object value);

    Object parse(String text);
}
