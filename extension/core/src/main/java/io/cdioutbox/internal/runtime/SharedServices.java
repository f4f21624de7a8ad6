package io.cdioutbox.internal.runtime;

import io.cdioutbox.StoreId;
import io.cdioutbox.Tenants;
import io.cdioutbox.internal.handler.HandlerRegistry;
import io.cdioutbox.internal.platform.Platform;
import io.cdioutbox.internal.settings.Settings;
import io.cdioutbox.internal.transaction.JtaTransactions;
import io.cdioutbox.internal.transaction.StoreScope;
import io.cdioutbox.spi.LeaseProvider;
import io.cdioutbox.spi.OutboxClock;
import io.cdioutbox.spi.WakeSignal;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Executor;

/**
 * What all stores of one application share.
 *
 * @param handlers the application's handlers, before any feature has wrapped them
 * @param handlerStores the store of each handler that names one, by the handler's name
 * @param inRequest runs work on the calling worker, where it can use the application's beans
 * @param clock the application's replacement for the database's clock, as are {@code leases} and {@code wakeSignal}
 */
public record SharedServices(
        Platform platform,
        Settings settings,
        JtaTransactions transactions,
        Workers workers,
        HandlerRegistry handlers,
        Map<String, StoreId> handlerStores,
        StoreScope scope,
        Optional<Tenants> tenants,
        Executor inRequest,
        List<Feature> features,
        Optional<OutboxClock> clock,
        Optional<LeaseProvider> leases,
        Optional<WakeSignal> wakeSignal) {}
