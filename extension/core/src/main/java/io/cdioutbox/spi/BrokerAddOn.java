package io.cdioutbox.spi;

import io.cdioutbox.Published;
import java.util.Set;

/** An add-on that supplies the destinations of {@link Published} events. Register it as any other {@link AddOn}. */
public interface BrokerAddOn extends AddOn {

    /** {@return what its destinations have before the colon, in lower case, such as {@code kafka}} */
    String scheme();

    /**
     * Checks the settings and the destinations. The outbox calls it once at deployment, if any event is published with
     * this scheme. It must not connect, because an application has to start while its broker is down.
     *
     * @param settings the application's settings
     * @param destinations what the destinations have after the colon
     * @return what sends to them
     * @throws IllegalArgumentException to fail the deployment. The user sees the message, so it must give the remedy and
     *     quote no secret.
     */
    Broker create(SettingValues settings, Set<String> destinations);
}
