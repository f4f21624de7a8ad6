package io.cdioutbox.internal.relay.schedule;

import static java.util.Objects.requireNonNull;

import io.cdioutbox.internal.handler.Handler;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The {@link RateLimiter} of each queue that has a rate. All stores share them. Guarded by the scheduler's lock. */
final class RateLimiters {
    private final String node;
    private final Map<String, RateLimiter> byQueue = new TreeMap<>();
    private @Nullable StoreServices defaultStore;

    RateLimiters(String node) {
        this.node = node;
    }

    void storeAdded(StoreServices store) {
        if (store.id().isDefault()) {
            defaultStore = store;
        }
    }

    /** The rate is that of the handler's present queue, even for a row that is still in a former one. */
    @Nullable
    RateLimiter of(Handler handler) {
        if (!handler.pacing().hasRate()) {
            return null;
        }
        return byQueue.computeIfAbsent(
                handler.queue(),
                queue -> new RateLimiter(queue, handler.pacing().interval(), node, requireNonNull(defaultStore)));
    }

    void addReleases(List<Task> tasks, boolean nodeWantsWork) {
        if (!byQueue.isEmpty()) {
            byQueue.values().forEach(limiter -> limiter.addRelease(tasks, nodeWantsWork));
        }
    }

    boolean anyIsStoring() {
        return byQueue.values().stream().anyMatch(limiter -> limiter.reservation.isStoring());
    }

    void reset() {
        byQueue.values().forEach(RateLimiter::reset);
    }
}
