package io.cdioutbox.testing;

import io.cdioutbox.spi.OutboxClock;
import jakarta.enterprise.context.ApplicationScoped;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReference;

/** Starts at the present, to the millisecond as stored times are, and moves only when told to. */
@ApplicationScoped
class ManualClock implements OutboxClock {

    private final AtomicReference<Instant> now =
            new AtomicReference<>(Instant.now().truncatedTo(ChronoUnit.MILLIS));

    @Override
    public Instant now() {
        return Objects.requireNonNull(now.get());
    }

    void advance(Duration duration) {
        if (duration.isNegative()) {
            throw new IllegalArgumentException("Time cannot go back, as " + duration + " would take it.");
        }
        now.updateAndGet(time -> time.plus(duration));
    }
}
