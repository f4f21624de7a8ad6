package io.cdioutbox.spi;

import java.util.List;

/**
 * Declares the settings of a jar that extends the outbox. The outbox checks them at deployment together with its own, so
 * a bad value or a misspelt key fails the deployment.
 *
 * <p>The implementing class must be public and have a public constructor without parameters. Name it in the jar's file
 * {@code META-INF/services/io.cdioutbox.spi.AddOn}. The outbox may create it more than once, and injects nothing into it.
 */
public interface AddOn {

    /**
     * Lists the add-on's settings. Each key must have the form {@code outbox.<name>.<setting>}, with a name that only
     * this add-on uses. A key with no such name fails the deployment.
     *
     * @return the same settings at each call
     */
    List<Setting<?>> settings();

    /**
     * Says whether the add-on lives in a WAR of an EAR, and passes that WAR's class loader to {@link
     * SettingValues#read}. If it does not, a key of the add-on that a module's own file sets differently fails the
     * deployment, because the value would have no effect.
     *
     * @return false, unless overridden
     */
    default boolean readsModuleSettings() {
        return false;
    }
}
