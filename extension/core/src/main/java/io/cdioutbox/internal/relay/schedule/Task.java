package io.cdioutbox.internal.relay.schedule;

import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Work that may block, and so runs outside the dispatcher's lock, and its ending, which runs under it. However often it
 * is handed to a thread, the work runs once.
 */
final class Task {

    /** What it waits for, as the subject of a sentence; null if it may rightly take long. */
    final @Nullable String description;

    /** The times of its first and its latest hand-over. Guarded by the dispatcher's lock. */
    long startedAt;

    long submittedAt;

    private final Runnable work;
    private final Consumer<@Nullable Throwable> ending;
    private final AtomicBoolean claimed = new AtomicBoolean();
    private @Nullable Throwable failure;
    private volatile boolean finished;

    /** The ending gets what the work threw, or null. */
    Task(@Nullable String description, Runnable work, Consumer<@Nullable Throwable> ending) {
        this.description = description;
        this.work = work;
        this.ending = ending;
    }

    /** Does the work and returns true, unless another thread has begun it. */
    boolean run(Consumer<Throwable> failed) {
        if (!claimed.compareAndSet(false, true)) {
            return false;
        }
        try {
            work.run();
        } catch (Throwable e) {
            failure = e;
            failed.accept(e);
        } finally {
            finished = true;
        }
        return true;
    }

    boolean hasBegun() {
        return claimed.get();
    }

    boolean hasFinished() {
        return finished;
    }

    void end() {
        ending.accept(failure);
    }
}
