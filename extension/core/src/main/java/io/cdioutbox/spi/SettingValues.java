package io.cdioutbox.spi;

import java.util.Optional;
import java.util.ServiceLoader;

/**
 * The values of settings, from the same sources and with the same precedence as the outbox's own. Instances are
 * thread-safe. Each call parses the value again, so keep the values that you use often. Only the outbox implements this
 * interface, and it may gain methods.
 *
 * <pre>{@code
 * SettingValues values = SettingValues.read(new PagerAddOn(), Thread.currentThread().getContextClassLoader());
 * Duration timeout = values.get(PagerAddOn.TIMEOUT);
 * }</pre>
 */
public interface SettingValues {

    /**
     * Reads and checks an add-on's settings. It needs no CDI container, so a portable extension may call it.
     *
     * @param addOn the add-on whose settings to check
     * @param loader the class loader of the application or module whose {@code microprofile-config.properties} apply
     * @return the values as they are now
     * @throws IllegalStateException if one of the add-on's values is bad, one of its keys is misspelt, or a source cannot
     *     be read. The message lists every such problem.
     */
    static SettingValues read(AddOn addOn, ClassLoader loader) {
        return ServiceLoader.load(Reader.class, Reader.class.getClassLoader())
                .findFirst()
                .orElseThrow(() -> new IllegalStateException("The outbox's jar lacks its META-INF/services files."))
                .read(addOn, loader);
    }

    /**
     * Returns the value that the user has set.
     *
     * @param setting one of the add-on's settings
     * @param <T> the type of the value
     * @return the value, or empty if it is not set, even if the setting has a default
     */
    <T> Optional<T> find(Setting<T> setting);

    /**
     * Returns the value that the user has set, or else the default.
     *
     * @param setting one of the add-on's settings
     * @param <T> the type of the value
     * @return the value
     * @throws IllegalArgumentException if it is not set and has no default
     */
    default <T> T get(Setting<T> setting) {
        return find(setting)
                .or(() -> setting.defaultText().map(setting::parse))
                .orElseThrow(() -> new IllegalArgumentException(setting + " is not set, and has no default."));
    }

    /** Connects {@link SettingValues#read} to the outbox's implementation. Add-ons neither call nor implement it. */
    interface Reader {

        /**
         * Does the work of {@link SettingValues#read}.
         *
         * @param addOn the add-on whose settings to check
         * @param loader the class loader whose files apply
         * @return the values
         */
        SettingValues read(AddOn addOn, ClassLoader loader);
    }
}
