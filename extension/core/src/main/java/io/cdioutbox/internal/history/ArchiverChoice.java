package io.cdioutbox.internal.history;

import static io.cdioutbox.internal.settings.CoreSettings.ARCHIVER;
import static io.cdioutbox.internal.settings.CoreSettings.DEAD_LETTER_RETENTION;
import static io.cdioutbox.internal.settings.CoreSettings.HISTORY_ENABLED;
import static io.cdioutbox.internal.settings.CoreSettings.SINK_ATTEMPTS;
import static io.cdioutbox.internal.settings.CoreSettings.SINK_BATCH_FILES;
import static io.cdioutbox.internal.settings.CoreSettings.SINK_MAX_FILE_SIZE;
import static io.cdioutbox.internal.settings.CoreSettings.SINK_MODE;
import static io.cdioutbox.internal.settings.CoreSettings.SINK_RETRY_DELAY;
import static io.cdioutbox.internal.settings.CoreSettings.SINK_ROTATING_FILES;
import static io.cdioutbox.internal.settings.CoreSettings.WORKER_ENABLED;

import io.cdioutbox.internal.jdbc.archive.ArchivableRows;
import io.cdioutbox.internal.settings.Settings;
import io.cdioutbox.spi.ArchiveSink;
import io.cdioutbox.spi.Setting;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Chooses the archiver from the settings and the beans. Any sign that an archive is wanted rules out plain deleting.
 */
public final class ArchiverChoice {
    private static final String NAME_A_SINK = "Name a directory in " + SINK_ROTATING_FILES + " or " + SINK_BATCH_FILES
            + ", or add a bean of type ArchiveSink with the qualifier @Default.";

    private final Settings settings;
    private final List<String> problems = new ArrayList<>();
    private final @Nullable Archiver archiver;
    private final boolean hasBean;

    /**
     * Opens the directories that this node may archive to.
     *
     * @param bean the application's default sink
     * @param anyBean whether it has a sink with any qualifier
     */
    public ArchiverChoice(Settings settings, Optional<ArchiveSink> bean, boolean anyBean) {
        this.settings = settings;
        hasBean = bean.isPresent();
        Optional<String> hint = firstSet(
                        SINK_ROTATING_FILES,
                        SINK_BATCH_FILES,
                        SINK_MAX_FILE_SIZE,
                        SINK_ATTEMPTS,
                        SINK_RETRY_DELAY,
                        SINK_MODE)
                .or(() -> anyBean ? Optional.of("The ArchiveSink bean") : Optional.empty());
        String kind = settings.find(ARCHIVER).orElse(hint.isPresent() ? "sink" : "delete");
        check(kind, hint);
        boolean on = settings.get(HISTORY_ENABLED)
                || settings.find(DEAD_LETTER_RETENTION).isPresent();
        archiver = on && settings.get(WORKER_ENABLED) && problems.isEmpty() ? open(kind, bean) : null;
    }

    /** What must fail the deployment, each with its place and its remedy. */
    List<String> problems() {
        return List.copyOf(problems);
    }

    /** Describes each sink, even if this node leaves archival to others. */
    List<String> sinks() {
        Stream<String> directories = Stream.of(SINK_ROTATING_FILES, SINK_BATCH_FILES)
                .flatMap(setting -> settings.find(setting).orElse(List.of()).stream())
                .map(directory -> "the archive files in " + directory);
        return Stream.concat(directories, hasBean ? Stream.of("the ArchiveSink bean") : Stream.empty())
                .toList();
    }

    /** Empty if this node never archives. */
    Optional<Archiver> archiver() {
        return Optional.ofNullable(archiver);
    }

    private void check(String kind, Optional<String> hint) {
        String place = hint.orElse(ARCHIVER.key());
        boolean hasSink =
                hasBean || firstSet(SINK_ROTATING_FILES, SINK_BATCH_FILES).isPresent();
        if (kind.equals("sink") && !hasSink) {
            problems.add(place + ": there is no sink to archive to. " + NAME_A_SINK);
        }
        if (!kind.equals("sink") && hint.isPresent()) {
            problems.add(place + ": no sink would get anything, since " + ARCHIVER + " is " + kind
                    + ". Remove one of the two.");
        }
        if (!kind.equals("delete")
                && firstSet(HISTORY_ENABLED, DEAD_LETTER_RETENTION).isEmpty()) {
            problems.add(place + ": nothing would be archived, since delivered events are deleted at once. Set "
                    + HISTORY_ENABLED + " to true, or to false if that is meant.");
        }
    }

    private @Nullable Archiver open(String kind, Optional<ArchiveSink> bean) {
        if (!kind.equals("sink")) {
            return Archiver.inDatabase(kind.equals("table") ? ArchivableRows::moveToArchive : ArchivableRows::delete);
        }
        long maxBytes = settings.get(SINK_MAX_FILE_SIZE);
        var sinks = new ArrayList<ArchiveSink>();
        addFiles(sinks, SINK_ROTATING_FILES, path -> ArchiveSink.rotatingFiles(path, maxBytes, InstantSource.system()));
        addFiles(sinks, SINK_BATCH_FILES, ArchiveSink::batchFiles);
        bean.ifPresent(sinks::add);
        sinks.replaceAll(
                sink -> ArchiveSink.retrying(sink, settings.get(SINK_ATTEMPTS), settings.get(SINK_RETRY_DELAY)));
        if (!problems.isEmpty()) {
            return null;
        }
        ArchiveSink[] others = sinks.stream().skip(1).toArray(ArchiveSink[]::new);
        return new SinkArchiver(
                settings.get(SINK_MODE).equals("best-effort")
                        ? ArchiveSink.bestEffort(sinks.get(0), others)
                        : ArchiveSink.failFast(sinks.get(0), others));
    }

    private void addFiles(List<ArchiveSink> sinks, Setting<List<Path>> setting, Function<Path, ArchiveSink> open) {
        for (Path directory : settings.find(setting).orElse(List.of())) {
            try {
                sinks.add(open.apply(directory));
            } catch (UncheckedIOException e) {
                problems.add(setting + ": " + e.getMessage() + " Name one that the server's user can write to.");
            }
        }
    }

    private Optional<String> firstSet(Setting<?>... keys) {
        return Stream.of(keys)
                .filter(key -> settings.find(key).isPresent())
                .map(Setting::key)
                .findFirst();
    }
}
