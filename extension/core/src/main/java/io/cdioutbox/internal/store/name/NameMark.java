package io.cdioutbox.internal.store.name;

import io.cdioutbox.internal.store.Envelope;
import io.cdioutbox.internal.store.Row;
import java.util.List;
import java.util.Optional;

/**
 * What a named row carries at the start of its trace, as part of the stored format. Every release copies that column,
 * and skips a part with no equals sign when it reads the headers.
 *
 * @param hash that of the event's type and name, in hexadecimal
 * @param generation one more than that of the copy which it replaced
 */
public record NameMark(String hash, long generation) {
    /** Headers are URL-encoded, so none begins with this. */
    private static final String START = "!";

    public static boolean isOn(Envelope envelope) {
        return envelope.trace().startsWith(START);
    }

    static boolean isOnAny(List<Row> rows) {
        for (Row row : rows) {
            if (isOn(row.envelope())) {
                return true;
            }
        }
        return false;
    }

    public static Optional<NameMark> of(Envelope envelope) {
        if (!isOn(envelope)) {
            return Optional.empty();
        }
        String trace = envelope.trace();
        int dot = trace.indexOf('.');
        return Optional.of(
                new NameMark(trace.substring(1, dot), Long.parseLong(trace, dot + 1, trace.indexOf('&'), 10)));
    }

    Envelope putOn(Envelope envelope) {
        return new Envelope(
                envelope.deliveryId(),
                envelope.queue(),
                envelope.handler(),
                envelope.homeLane(),
                envelope.type(),
                envelope.version(),
                envelope.firedAt(),
                envelope.occurredAt(),
                envelope.context(),
                START + hash + '.' + generation + '&' + envelope.trace());
    }
}
