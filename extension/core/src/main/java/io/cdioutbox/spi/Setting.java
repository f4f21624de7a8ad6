package io.cdioutbox.spi;

import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A configuration key with its format and, optionally, a default. An {@link AddOn} declares its settings as constants,
 * and reads them through {@link SettingValues}. Instances are immutable.
 *
 * <pre>{@code
 * static final Setting<Duration> TIMEOUT = Setting.of("outbox.pager.timeout", "5s", SettingFormats.duration("1s", "1m"));
 * }</pre>
 *
 * @param <T> the type of the value
 */
public final class Setting<T> {
    private final String key;
    private final @Nullable String defaultText;
    private final Function<String, T> format;

    private Setting(String key, @Nullable String defaultText, Function<String, T> format) {
        if (!key.startsWith("outbox.")) {
            throw new IllegalArgumentException("The key " + key + " must start with \"outbox.\".");
        }
        this.key = key;
        this.defaultText = defaultText;
        this.format = format;
    }

    /**
     * Creates a setting that has no default.
     *
     * @param key the whole key, such as {@code outbox.pager.url}
     * @param format one of the {@link SettingFormats}, or a function of your own. It gets text that is not empty and has
     *     no surrounding spaces, and must not return null. For a bad value it throws an {@link
     *     IllegalArgumentException}, whose message the user sees, so that message must not quote a secret.
     * @param <T> the type of the value
     * @return the setting
     * @throws IllegalArgumentException if the key does not start with {@code outbox.}
     */
    public static <T> Setting<T> of(String key, Function<String, T> format) {
        return new Setting<>(key, null, format);
    }

    /**
     * Creates a setting that has a default.
     *
     * @param key the whole key, such as {@code outbox.pager.timeout}
     * @param defaultText the default, written as a user would write it
     * @param format as in {@link #of(String, Function)}
     * @param <T> the type of the value
     * @return the setting
     * @throws IllegalArgumentException if the key does not start with {@code outbox.}, or the format refuses the default
     */
    public static <T> Setting<T> of(String key, String defaultText, Function<String, T> format) {
        var setting = new Setting<>(key, defaultText, format);
        setting.parse(defaultText);
        return setting;
    }

    /** {@return the whole key} */
    public String key() {
        return key;
    }

    /** {@return the default as it was declared, or empty if there is none} */
    public Optional<String> defaultText() {
        return Optional.ofNullable(defaultText);
    }

    /**
     * Converts text to a value with this setting's format.
     *
     * @param text the value as the user wrote it, without surrounding spaces
     * @return the value
     * @throws IllegalArgumentException if the format refuses the text
     */
    public T parse(String text) {
        try {
            return format.apply(text);
        } catch (IllegalArgumentException e) {
            // A properties file takes a trailing comment, or quotes, as part of the value.
            String comment = text.contains("#") ? " A comment needs a line of its own." : "";
            String quotes = text.startsWith("\"") || text.startsWith("'") ? " Leave the quotes out." : "";
            throw new IllegalArgumentException(e.getMessage() + comment + quotes, e);
        }
    }

    /** Returns the key. */
    @Override
    public String toString() {
        return key;
    }
}
