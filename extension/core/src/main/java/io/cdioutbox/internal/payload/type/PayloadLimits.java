package io.cdioutbox.internal.payload.type;

/** The limits that every payload keeps to. */
public final class PayloadLimits {
    /** Well within both a thread's stack and the 1,000 levels that JSON-P parsers accept. */
    public static final int MAX_DEPTH = 256;

    /** In characters. JSON-P parsers refuse numbers that are not much longer. */
    public static final int MAX_NUMBER_LENGTH = 1000;

    private PayloadLimits() {}

    /** A payload is larger than {@code outbox.max-payload-size}. */
    public static final class TooLarge extends RuntimeException {
        private static final long serialVersionUID = 1L;

        public TooLarge(String size, long limit) {
            super("its payload is " + size + " bytes, and outbox.max-payload-size is " + limit
                    + " bytes. Keep the bulk elsewhere and put its id in the event, or raise the setting.");
        }
    }
}
