package io.cdioutbox.internal.jdbc.table;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cdioutbox.internal.store.Sha256;
import java.util.HexFormat;
import java.util.Iterator;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * A stack trace in its two stored parts.
 *
 * @param own what the event's row keeps: the messages, which may quote the event, the first frame, and a reference
 * @param frames what equal failures share: the other frames, and an empty line in place of each line of the row
 * @param hash of the frames
 */
record SplitTrace(String own, String frames, String hash) {
    static final int HASH_LENGTH = 32;

    /**
     * Starts the last line of a row's part, which the hash ends. Release 1.0.0 takes that line for a frame, and so gives
     * the same cause id. No message can pass for it, since a whole trace ends with a line break or with "...".
     */
    static final String REFERENCE = "\tat ... further frames in outbox_trace#";

    /** Empty if the row would not get shorter. */
    static Optional<SplitTrace> of(String trace, Predicate<String> isFrameLine) {
        if (!trace.endsWith("\n")) {
            return Optional.empty();
        }
        var own = new StringBuilder();
        var frames = new StringBuilder();
        boolean pastFirstFrame = false;
        for (String line : lines(trace).toList()) {
            boolean isFrame = isFrameLine.test(line);
            if (isFrame && pastFirstFrame) {
                frames.append(line);
            } else {
                own.append(line).append('\n');
            }
            frames.append('\n');
            pastFirstFrame |= isFrame;
        }
        byte[] digest = Sha256.newDigest().digest(frames.toString().getBytes(UTF_8));
        String hash = HexFormat.of().formatHex(digest, 0, HASH_LENGTH / 2);
        own.append(REFERENCE).append(hash);
        return own.length() < trace.length()
                ? Optional.of(new SplitTrace(own.toString(), frames.toString(), hash))
                : Optional.empty();
    }

    /** The hash that a row's trace refers to. Empty if the row has its whole trace. */
    static Optional<String> hashIn(String stored) {
        int start = stored.length() - HASH_LENGTH;
        return stored.startsWith(REFERENCE, start - REFERENCE.length())
                        && !stored.endsWith("\n")
                        && !stored.endsWith(".")
                ? Optional.of(stored.substring(start))
                : Optional.empty();
    }

    /** The whole trace. It loses no line of a row that was edited by hand. */
    String joined() {
        Iterator<String> ownLines =
                lines(own.substring(0, own.lastIndexOf(REFERENCE))).iterator();
        var trace = new StringBuilder();
        lines(frames).forEach(line -> trace.append(line.isEmpty() && ownLines.hasNext() ? ownLines.next() : line)
                .append('\n'));
        ownLines.forEachRemaining(line -> trace.append(line).append('\n'));
        return trace.toString();
    }

    /** Unlike {@link String#lines}, it leaves a carriage return in its line. */
    private static Stream<String> lines(String text) {
        return Stream.of((text.endsWith("\n") ? text.substring(0, text.length() - 1) : text).split("\n", -1));
    }
}
