package io.cdioutbox.internal.payload.type;

import io.cdioutbox.internal.payload.json.PayloadWriter;

import org.jspecify.annotations.Nullable;

/** A value that does not fit its shape, on the way out or in. It learns the innermost member as it unwinds. */
public final class MappingException extends RuntimeException {
    private static final long serialVersionUID = 1L;
    private static final int LONGEST_NAME = 200;

    private @Nullable String member;

    /** The problem completes a sentence that begins with the member's name. */
    public MappingException(String problem) {
        super(problem, null, false, false);
    }

    /** Foreign messages may quote a payload, so only the class and the origin of the root cause are passed on. */
    public static MappingException thrownBy(String culprit, Throwable thrown) {
        Throwable root = thrown;
        for (int i = 0; i < 20 && root.getCause() != null; i++) {
            root = root.getCause();
        }
        if (root instanceof OutOfMemoryError error) {
            throw error;
        }
        if (root instanceof PayloadWriter.TooLarge tooLarge) {
            throw tooLarge;
        }
        StackTraceElement[] trace = root.getStackTrace();
        return new MappingException("failed in " + culprit + ", which threw "
                + root.getClass().getName() + (trace.length == 0 ? "" : " at " + trace[0]) + ".");
    }

    /** A name that came from a row, made fit for one line of a log. */
    public static String quote(String name) {
        String shortened = name.length() > LONGEST_NAME ? name.substring(0, LONGEST_NAME) + "..." : name;
        return "'" + shortened.replaceAll("[\\p{Cc}\\p{Cs}]", "?") + "'";
    }

    public MappingException in(String place) {
        if (member == null) {
            member = place;
        }
        return this;
    }

    public MappingException remedy(String remedy) {
        return new MappingException(getMessage() + " " + remedy);
    }

    public String describe() {
        return (member == null ? "it" : member) + " " + getMessage();
    }
}
