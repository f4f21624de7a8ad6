package io.cdioutbox.internal.history;

import io.cdioutbox.internal.runtime.Feature;
import io.cdioutbox.internal.runtime.StoreRuntime;
import io.cdioutbox.internal.settings.Settings;
import io.cdioutbox.internal.transaction.StoreScope;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;

/** Archives the delivered events and dead letters of each store when their retention ends. */
public final class HistoryFeature implements Feature {
    private final Settings settings;
    private final ArchiverChoice choice;
    private final StoreScope scope;
    private final TenantTurns turns = new TenantTurns();
    private final Executor inRequest;
    private final Map<StoreRuntime, Archival> archivals = new ConcurrentHashMap<>();

    /** {@code inRequest} runs work on the calling thread, in a request context, since a sink may be a bean. */
    public HistoryFeature(Settings settings, ArchiverChoice choice, StoreScope scope, Executor inRequest) {
        this.settings = settings;
        this.choice = choice;
        this.scope = scope;
        this.inRequest = inRequest;
    }

    @Override
    public List<String> validate() {
        return choice.problems();
    }

    @Override
    public void start(StoreRuntime store) {
        choice.archiver().ifPresent(archiver -> of(store).schedule(archiver, inRequest));
    }

    @Override
    public void stop(StoreRuntime store) {
        Optional.ofNullable(archivals.remove(store)).ifPresent(Archival::close);
    }

    /** Describes each place outside the database to which events are archived. */
    public List<String> sinks() {
        return choice.sinks();
    }

    public Archival of(StoreRuntime store) {
        return archivals.computeIfAbsent(store, unused -> new Archival(settings, store, scope, turns));
    }
}
