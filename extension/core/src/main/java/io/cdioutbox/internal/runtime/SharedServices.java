package io.cdioutbox.internal.runtime;

import io.cdioutbox.internal.handler.HandlerRegistry;
import io.cdioutbox.internal.platform.Platform;
import io.cdioutbox.internal.settings.Settings;
import io.cdioutbox.internal.transaction.JtaTransactions;
import io.cdioutbox.spi.LeaseProvider;
import io.cdioutbox.spi.OutboxClock;
import io.cdioutbox.spi.WakeSignal;
import java.util.List;
import java.util.Optional;

/**
 * What all stores of one application share.
 *
 * @param handlers the application's handlers, before any feature has wrapped them
 * @param clock the application's replacement for the database's clock, as are {@code leases} and {@code wakeSignal}
 */
public record SharedServices(
        Platform platform,
        Settings settings,
        JtaTransactions transactions,
        Workers workers,
        HandlerRegistry handlers,
        List<Feature> features,
        Optional<OutboxClock> clock,
        Optional<LeaseProvider> leases,
        Optional<WakeSignal> wakeSignal) {}
