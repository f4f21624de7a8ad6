package io.cdioutbox.internal.relay.delivery;

import io.cdioutbox.internal.store.Row;
import java.lang.System.Logger.Level;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;

/** Writes log lines about an event in that event's context, so that they carry its correlation id. */
record EventLog(FailureListener contexts) {

    /** The line is written once, whatever the application's propagators do. */
    void write(System.Logger log, Level level, Row row, Supplier<String> message) {
        if (!log.isLoggable(level)) {
            return;
        }
        var begun = new AtomicBoolean();
        try {
            contexts.inContextOf(row, () -> {
                begun.set(true);
                log.log(level, message);
            });
        } catch (Throwable e) {
            // The outcome is stored already, and must not be lost to a context that cannot be set up or cleared.
            if (!begun.get()) {
                log.log(level, message);
            }
        }
    }
}
