package io.cdioutbox.internal.relay.schedule;

import io.cdioutbox.internal.relay.delivery.Outage;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Work that may block, and so runs outside the scheduler's lock, followed by an ending that runs under it. The work
 * runs once, even if the task is submitted again.
 */
final class Task {

    /** Gets what the work throws. It also shows which store the task belongs to. */
    final Outage outage;

    /** What it waits for, as the subject of a sentence. Null if a long run is no stall. */
    final @Nullable String description;

    /** When it was first submitted, and when last. Guarded by the scheduler's lock. */
    long startedAt;

    long submittedAt;

    private final Runnable work;
    private final Consumer<@Nullable Throwable> ending;
    private final AtomicBoolean claimed = new AtomicBoolean();
    private @Nullable Throwable failure;
    private volatile boolean finished;

    /** The ending gets what the work threw, or null. */
    Task(Outage outage, @Nullable String description, Runnable work, Consumer<@Nullable Throwable> ending) {
        this.outage = outage;
        this.description = description;
        this.work = work;
        this.ending = ending;
    }

    /** A task that runs one statement. {@code ending} gets its result, or null if it failed. */
    static <T> Task ofStatement(
            Outage outage, String description, Supplier<T> statement, Consumer<@Nullable T> ending) {
        var result = new AtomicReference<T>();
        return new Task(outage, description, () -> result.set(statement.get()), failure -> ending.accept(result.get()));
    }

    /** Does the work and returns true, unless another thread has begun it. */
    boolean run() {
        if (!claimed.compareAndSet(false, true)) {
            return false;
        }
        try {
            work.run();
        } catch (Throwable e) {
            failure = e;
            outage.failed(e);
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
