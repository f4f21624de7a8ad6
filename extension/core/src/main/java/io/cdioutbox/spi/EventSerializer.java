package io.cdioutbox.spi;

import java.lang.reflect.Type;

/**
 * Converts events to text and back. A CDI bean of this type replaces the built-in JSON for all events, including those
 * that are already stored. It must be thread-safe. When an event is fired, the outbox reads the text back, and refuses
 * the event if the copy differs.
 */
public interface EventSerializer {

    /** Returns the text to store. It must throw if any part of the event would be lost, and firing then fails. */
    String serialize(Object event, Type type);

    /** Returns the event. It must throw if any part of the text cannot be read, and the attempt then fails. */
    Object deserialize(String payload, Type type);
}
