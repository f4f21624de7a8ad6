package io.cdioutbox.dashboard;

import static java.lang.System.Logger.Level.WARNING;

import io.cdioutbox.StoreId;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** A change to many events, which one background thread runs while any other may watch or stop it. */
final class BulkJob implements Runnable {
    private static final System.Logger LOG = System.getLogger(BulkJob.class.getName());
    private static final long STOP_TIMEOUT_SECONDS = 10;

    private final String id = UUID.randomUUID().toString();
    private final StoreId store;
    private final String user;
    private final Change change;
    private final long total;
    private final Runnable atEnd;
    private final CompletableFuture<State> end = new CompletableFuture<>();
    private volatile long done;
    private volatile boolean stopAsked;
    private volatile @Nullable String error;

    /** {@code atEnd} runs however the job ends. */
    BulkJob(StoreId store, String user, Change change, long total, Runnable atEnd) {
        this.store = store;
        this.user = user;
        this.change = change;
        this.total = total;
        this.atEnd = atEnd;
    }

    @Override
    public void run() {
        State state = State.FAILED;
        try {
            advance(0);
            done = change.work().applyAsLong(this::advance);
            state = State.DONE;
        } catch (CancellationException e) {
            state = State.STOPPED;
        } catch (HttpException e) {
            error = e.getMessage();
        } catch (RuntimeException e) {
            error = e.toString();
            LOG.log(
                    WARNING,
                    "An operator's " + change.kind() + " failed after " + done + " events" + Audit.place(store),
                    e);
        } finally {
            atEnd.run();
            end.complete(state);
        }
    }

    String id() {
        return id;
    }

    boolean isRunning() {
        return !end.isDone();
    }

    /** Ends the job after its current transaction. Committed changes remain. */
    void stop() {
        stopAsked = true;
    }

    /** Waits for all the jobs, with one timeout for them together. */
    static void awaitEnd(List<BulkJob> jobs) {
        CompletableFuture.allOf(jobs.stream().map(job -> job.end).toArray(CompletableFuture<?>[]::new))
                .completeOnTimeout(null, STOP_TIMEOUT_SECONDS, TimeUnit.SECONDS)
                .join();
    }

    Map<String, Object> view() {
        // The state is read first, so that a job that has ended shows its final count.
        return new JsonViews.Members()
                .with("state", end.getNow(State.RUNNING))
                .with("id", id)
                .with(store)
                .with("kind", change.kind())
                .with("user", user)
                .with("done", done)
                .with("total", total)
                .with("error", error)
                .map();
    }

    private void advance(long count) {
        done = count;
        if (stopAsked) {
            throw new CancellationException();
        }
    }

    private enum State {
        RUNNING,
        DONE,
        STOPPED,
        FAILED
    }
}
