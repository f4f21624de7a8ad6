package io.cdioutbox.internal.settings;

import static io.cdioutbox.spi.SettingFormats.count;
import static io.cdioutbox.spi.SettingFormats.duration;
import static io.cdioutbox.spi.SettingFormats.flag;
import static io.cdioutbox.spi.SettingFormats.oneOf;
import static io.cdioutbox.spi.SettingFormats.size;

import io.cdioutbox.internal.handler.Handler;
import io.cdioutbox.internal.handler.Pacing;
import io.cdioutbox.internal.jdbc.dialect.Dialects;
import io.cdioutbox.spi.Setting;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;

/** The outbox's own settings. To add one, add a constant here and a row to {@code docs/settings.md}. */
public final class CoreSettings {
    static final String QUEUE_PREFIX = "outbox.queue.";

    static final String STORE_PREFIX = "outbox.store.";
    private static final String PREFIX = "outbox.";
    private static final List<Setting<?>> ALL = new ArrayList<>();
    private static final List<Setting<?>> PER_QUEUE = new ArrayList<>();

    public static final Setting<String> DATASOURCE = declare("datasource", text -> text);
    public static final Setting<Boolean> CREATE_SCHEMA =
            declare("schema", "create", oneOf("create", "validate").andThen("create"::equals));
    public static final Setting<String> TABLE_PREFIX = declare("table-prefix", "outbox_", CoreSettings::tablePrefix);
    public static final Setting<String> DIALECT = declare("dialect", oneOf(Dialects.NAMES.toArray(String[]::new)));
    public static final Setting<Boolean> WORKER_ENABLED = declare("worker.enabled", "true", flag());
    public static final Setting<Duration> POLL_INTERVAL = declare("poll-interval", "1s", duration("10ms", "1d"));
    public static final Setting<Integer> CONCURRENCY = declarePerQueue("concurrency", "8", count(10_000));
    public static final Setting<Integer> BATCH_SIZE = declarePerQueue("batch-size", "100", count(10_000));
    public static final Setting<Integer> MAX_ATTEMPTS =
            declarePerQueue("retry.max-attempts", "100", count(Integer.MAX_VALUE));
    public static final Setting<Duration> INITIAL_DELAY =
            declarePerQueue("retry.initial-delay", "1s", duration("1ms", "365d"));
    public static final Setting<Duration> MAX_DELAY =
            declarePerQueue("retry.max-delay", "10m", duration("1ms", "365d"));
    public static final Setting<Duration> HANDLER_TIMEOUT =
            declarePerQueue("handler-timeout", "5m", duration("10ms", "7d"));
    public static final Setting<Boolean> BRAKE = declarePerQueue("brake", "true", flag());
    /** The interval between two calls. Only a queue has this setting. */
    public static final Setting<Duration> RATE = addTo(PER_QUEUE, Setting.of(PREFIX + "rate", Pacing::intervalOf));

    /** Only a queue has this setting, since not every handler may be called again for another event's failure. */
    public static final Setting<Integer> EVENTS_PER_TRANSACTION =
            addTo(PER_QUEUE, Setting.of(PREFIX + "events-per-transaction", count(Handler.LARGEST_GROUP)));

    public static final Setting<Duration> LEASE_DURATION = declare("lease-duration", "10s", duration("500ms", "1h"));
    public static final Setting<String> LEASES = declare("leases", "table", oneOf("table", "none"));
    public static final Setting<String> WAKE = declare("wake", "auto", oneOf("auto", "local", "poll"));
    public static final Setting<Long> MAX_PAYLOAD_SIZE = declare("max-payload-size", "10MiB", size("100B", "512MiB"));
    public static final Setting<Duration> EVENT_ID_RETENTION =
            declare("event-id.retention", "30d", CoreSettings::retention);
    public static final Setting<String> INLINE_MODE =
            declare("inline.mode", "fail-fast", oneOf("fail-fast", "continue", "parallel"));
    public static final Setting<Boolean> HISTORY_ENABLED = declare("history.enabled", "false", flag());
    public static final Setting<Duration> HISTORY_RETENTION =
            declare("history.retention", "30d", CoreSettings::retention);
    public static final Setting<Duration> DEAD_LETTER_RETENTION =
            declare("dead-letter.retention", CoreSettings::retention);
    public static final Setting<Duration> ARCHIVAL_INTERVAL =
            declare("history.interval", "1h", duration("100ms", "30d"));
    public static final Setting<Integer> ARCHIVAL_BATCH_SIZE = declare("history.batch-size", "1000", count(10_000));
    public static final Setting<String> ARCHIVER = declare("history.archiver", oneOf("delete", "table", "sink"));
    public static final Setting<List<Path>> SINK_ROTATING_FILES =
            declare("history.sink.rotating-files", CoreSettings::directories);
    public static final Setting<List<Path>> SINK_BATCH_FILES =
            declare("history.sink.batch-files", CoreSettings::directories);
    public static final Setting<Long> SINK_MAX_FILE_SIZE =
            declare("history.sink.max-file-size", "64MiB", size("1KiB", "1024GiB"));
    public static final Setting<Integer> SINK_ATTEMPTS = declare("history.sink.attempts", "1", count(10));
    public static final Setting<Duration> SINK_RETRY_DELAY =
            declare("history.sink.retry-delay", "1s", duration("1ms", "1m"));
    public static final Setting<String> SINK_MODE =
            declare("history.sink.mode", "fail-fast", oneOf("fail-fast", "best-effort"));

    /** The destinations as they are written, by the name of their class. */
    public static final Setting<Map<String, List<String>>> DESTINATIONS = declare(
            "publish.destinations",
            text -> pairs(text, "a class and a destination", "com.shop.OrderPlaced=kafka:orders"));

    /** Destinations as they are written, by the former destination whose waiting events they take over. */
    public static final Setting<Map<String, List<String>>> REDIRECTS = declare(
            "publish.redirects",
            text -> pairs(text, "a former and a current destination", "kafka:ordres=kafka:orders"));

    public static final Setting<String> SOURCE = declare("publish.source", "/outbox", CoreSettings::uri);
    public static final Setting<String> CONTENT_TYPE =
            declare("publish.content-type", "application/json", CoreSettings::mediaType);

    /** The Redis add-on declares this key. The outbox reads it only to notice that the add-on is missing. */
    public static final Setting<String> REDIS_URL = Setting.of("outbox.redis.url", text -> text);

    private CoreSettings() {}

    static List<Setting<?>> all() {
        return List.copyOf(ALL);
    }

    /** The settings that may also be set for one queue. */
    static List<Setting<?>> perQueue() {
        return List.copyOf(PER_QUEUE);
    }

    /** The settings that a named store has too. */
    static List<Setting<?>> perStore() {
        return List.of(DATASOURCE, CREATE_SCHEMA, TABLE_PREFIX, DIALECT);
    }

    static String storeKey(Setting<?> setting, String store) {
        return STORE_PREFIX + store + "." + setting.key().substring(PREFIX.length());
    }

    static String queueKey(Setting<?> setting, String queue) {
        return QUEUE_PREFIX + queue + "." + setting.key().substring(PREFIX.length());
    }

    private static <T> Setting<T> declare(String name, Function<String, T> format) {
        return addTo(ALL, Setting.of(PREFIX + name, format));
    }

    private static <T> Setting<T> declare(String name, String defaultText, Function<String, T> format) {
        return addTo(ALL, Setting.of(PREFIX + name, defaultText, format));
    }

    private static <T> Setting<T> declarePerQueue(String name, String defaultText, Function<String, T> format) {
        return addTo(PER_QUEUE, declare(name, defaultText, format));
    }

    private static <T> Setting<T> addTo(List<Setting<?>> list, Setting<T> setting) {
        list.add(setting);
        return setting;
    }

    /** The limit of 32 leaves room for the longest table or index name within PostgreSQL's 63 characters. */
    private static String tablePrefix(String text) {
        if (!text.matches("([A-Za-z_]\\w{0,62}\\.)?[A-Za-z_]\\w{0,31}")) {
            throw new IllegalArgumentException('"' + text + "\" cannot begin a table's name. Write up to 32 ASCII"
                    + " letters, digits and underscores, with no digit first and optionally after a schema: outbox_ or"
                    + " shop.outbox_.");
        }
        return text;
    }

    private static Map<String, List<String>> pairs(String text, String what, String example) {
        var pairs = new LinkedHashMap<String, List<String>>();
        for (String entry : text.split("\\s*,\\s*", 0)) {
            String[] parts = entry.split("\\s*=\\s*", 2);
            if (parts.length < 2) {
                throw new IllegalArgumentException('"' + entry + "\" needs both " + what + ". Write " + example
                        + ", or several such pairs with commas.");
            }
            pairs.computeIfAbsent(parts[0], unused -> new ArrayList<>()).add(parts[1]);
        }
        return pairs;
    }

    private static String uri(String text) {
        try {
            return new URI(text).toASCIIString();
        } catch (URISyntaxException e) {
            throw new IllegalArgumentException('"' + text + "\" is no URI. Write one such as /shop or urn:shop.", e);
        }
    }

    private static String mediaType(String text) {
        if (!text.matches("[\\w.+-]+/[\\w.+-]+( *;\\p{Print}+)?")) {
            throw new IllegalArgumentException('"' + text + "\" is no media type. Write one such as application/xml.");
        }
        return text;
    }

    /** If six months were read as six minutes, the outbox would delete what the user meant to keep. */
    private static Duration retention(String text) {
        if (text.matches("[\\d.]+\\h*M")) {
            throw new IllegalArgumentException('"' + text
                    + "\" could mean months or minutes. Write days, such as 180d, or minutes, such as 6min.");
        }
        return duration("1s", "36500d").apply(text);
    }

    /** A relative path is refused, because it would depend on where the server was started. */
    private static List<Path> directories(String text) {
        try {
            List<Path> paths = Stream.of(text.split(",", -1))
                    .map(path -> Path.of(path.strip()))
                    .distinct()
                    .toList();
            if (paths.stream().allMatch(Path::isAbsolute)) {
                return paths;
            }
        } catch (InvalidPathException e) {
            throw new IllegalArgumentException('"' + text + "\" is no path on this machine (" + e.getReason()
                    + "). Write another, or for letters beyond ASCII start the server in a UTF-8 locale.");
        }
        throw new IllegalArgumentException('"' + text
                + "\" is not an absolute path. Write one such as /var/lib/shop/archive, or several with commas.");
    }
}
