package io.cdioutbox.internal.store;

/**
 * Marks the rows of an event whose key was given to {@code Firing.key}, and so is the same for all of its handlers. The
 * mark ends the row's trace, and is part of the stored format. It has no equals sign, so no release takes it for a header.
 */
public final class GivenKey {
    private static final String MARK = "&given-key";

    private GivenKey() {}

    public static boolean isOn(Envelope envelope) {
        return envelope.trace().endsWith(MARK);
    }

    /** The trace, with the mark if the key was given. */
    public static String mark(String trace, boolean given) {
        return given ? trace + MARK : trace;
    }
}
