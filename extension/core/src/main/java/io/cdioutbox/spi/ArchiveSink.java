package io.cdioutbox.spi;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;

/**
 * Archives delivered events and dead letters when their retention ends. If a CDI bean has this type, the outbox deletes
 * an expired event only after the bean has written it.
 *
 * <pre>{@code
 * @Produces
 * ArchiveSink archive(Bucket bucket) {
 *     ArchiveSink upload = batch -> bucket.put(batch.name() + ".jsonl", batch.bytes());
 *     return ArchiveSink.failFast(
 *             ArchiveSink.rotatingFiles(Path.of("/var/lib/shop/archive")),
 *             ArchiveSink.retrying(upload, 3, Duration.ofSeconds(1)));
 * }
 * }</pre>
 */
@FunctionalInterface
public interface ArchiveSink {

    /**
     * Writes the batch, and returns only when all of it is durable. The outbox calls it outside a transaction, one
     * batch at a time, and with no timeout. After a failure or a crash the same events come again, possibly on another
     * node, so readers of the archive should skip repeated ids.
     *
     * <p>In an application with several stores, it may be called for several of them at once, on different threads. For
     * a tenant's batch, that tenant is current.
     *
     * @throws IOException if the batch may not be durable; its events then stay in the database
     */
    void write(ArchiveBatch batch) throws IOException;

    /**
     * A sink that writes each batch to a file named after it. The file appears atomically, readable only by its owner.
     *
     * @throws UncheckedIOException if the directory cannot be created or written to
     */
    static ArchiveSink batchFiles(Path directory) {
        return new BatchFiles(new ArchiveDirectory(directory));
    }

    /** Like {@link #rotatingFiles(Path, long, InstantSource)}, with files of 64 MiB and the system clock. */
    static ArchiveSink rotatingFiles(Path directory) {
        return rotatingFiles(directory, 64L << 20, InstantSource.system());
    }

    /**
     * A sink that appends to a file readable only by its owner. It starts a new file on each UTC day, and when a batch
     * would take the file past {@code maxBytes}. It removes a partial line left by a crash, now and before each write.
     *
     * @throws UncheckedIOException if the directory cannot be created or written to
     * @throws IllegalArgumentException if {@code maxBytes} is not positive
     */
    static ArchiveSink rotatingFiles(Path directory, long maxBytes, InstantSource clock) {
        return new RotatingFiles(new ArchiveDirectory(directory), maxBytes, clock);
    }

    /**
     * A sink that tries another up to {@code attempts} times. The delay between attempts doubles, up to a minute.
     *
     * @throws IllegalArgumentException if {@code attempts} is below 1, or the delay is negative or above a minute
     */
    static ArchiveSink retrying(ArchiveSink sink, int attempts, Duration firstDelay) {
        return new RetryingSink(sink, attempts, firstDelay);
    }

    /** A sink that writes to each of these in turn, and fails as soon as one does. No sink misses an event. */
    static ArchiveSink failFast(ArchiveSink first, ArchiveSink... others) {
        List<ArchiveSink> remaining = List.of(others);
        return batch -> {
            first.write(batch);
            for (ArchiveSink sink : remaining) {
                sink.write(batch);
            }
        };
    }

    /** A sink that writes to each of these in turn, and fails only if all do. A sink that fails misses the batch. */
    static ArchiveSink bestEffort(ArchiveSink first, ArchiveSink... others) {
        return new BestEffortSinks(first, others);
    }
}
