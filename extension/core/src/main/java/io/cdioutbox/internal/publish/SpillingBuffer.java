package io.cdioutbox.internal.publish;

import static java.lang.System.Logger.Level.WARNING;
import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import io.cdioutbox.internal.store.Envelope;
import io.cdioutbox.internal.store.EventWriter;
import io.cdioutbox.internal.store.NewRow;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.ObjectInputFilter;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Rows that are yet to be inserted, in order. Beyond a few megabytes they go to a temporary file. Only its owner can
 * read that file, and on POSIX systems it is unlinked at once. One thread uses the buffer, but any may close it.
 */
final class SpillingBuffer {
    private static final System.Logger LOG = System.getLogger(SpillingBuffer.class.getName());
    private static final int CHARACTERS_IN_MEMORY = 1 << 22;

    /** The approximate size of a row apart from its texts. */
    private static final int CHARACTERS_PER_ROW = 300;

    /** Replaces the JVM's filter, which on WildFly limits a stream to 10 MiB. */
    private static final ObjectInputFilter OWN_CLASSES =
            ObjectInputFilter.Config.createFilter("io.cdioutbox.internal.**;java.base/*;!*");

    private List<Entry> newest = new ArrayList<>();
    private long characters;
    private volatile @Nullable FileChannel file;
    private int partsInFile;

    /** A row, and the claim of its event's id if that has one. */
    record Entry(NewRow row, EventWriter.@Nullable Claim claim) implements Serializable {
        private long characters() {
            Envelope envelope = row.envelope();
            return (long) CHARACTERS_PER_ROW
                    + row.body().size()
                    + envelope.context().length()
                    + envelope.trace().length()
                    + (claim == null ? 0 : claim.eventId().length());
        }
    }

    boolean isEmpty() {
        return newest.isEmpty();
    }

    void add(Entry entry) {
        if (!newest.isEmpty() && characters + entry.characters() > CHARACTERS_IN_MEMORY) {
            despiteInterrupt(this::spill);
        }
        newest.add(entry);
        characters += entry.characters();
    }

    /** Passes on all entries, in parts that fit in memory, and removes them. */
    void drain(Consumer<List<Entry>> consumer) {
        despiteInterrupt(() -> drainFile(consumer));
        if (!newest.isEmpty()) {
            consumer.accept(takeNewest());
        }
    }

    private void drainFile(Consumer<List<Entry>> consumer) {
        FileChannel spilled = file;
        if (spilled != null) {
            try {
                var in = new BufferedInputStream(Channels.newInputStream(spilled.position(0)));
                for (; partsInFile > 0; partsInFile--) {
                    var part = new ObjectInputStream(in);
                    part.setObjectInputFilter(OWN_CLASSES);
                    consumer.accept(List.of((Entry[]) part.readObject()));
                }
            } catch (IOException | ClassNotFoundException e) {
                throw failed(e);
            }
            close();
        }
    }

    /** Clears the interrupt flag for the work, since a channel closes when an interrupted thread uses it. */
    private static void despiteInterrupt(Runnable work) {
        boolean interrupted = Thread.interrupted();
        try {
            work.run();
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    /** Deletes the file. */
    void close() {
        FileChannel spilled = file;
        if (spilled != null) {
            file = null;
            try {
                spilled.close();
            } catch (IOException e) {
                LOG.log(WARNING, "A temporary file of the outbox could not be closed", e);
            }
        }
    }

    private void spill() {
        try {
            FileChannel spilled = file;
            if (spilled == null) {
                spilled = FileChannel.open(Files.createTempFile("cdi-outbox-", null), READ, WRITE, DELETE_ON_CLOSE);
                file = spilled;
            }
            var out = new ObjectOutputStream(new BufferedOutputStream(Channels.newOutputStream(spilled)));
            out.writeObject(takeNewest().toArray(Entry[]::new));
            out.flush();
            partsInFile++;
        } catch (IOException e) {
            throw failed(e);
        }
    }

    private List<Entry> takeNewest() {
        List<Entry> taken = newest;
        newest = new ArrayList<>();
        characters = 0;
        return taken;
    }

    private static IllegalStateException failed(Exception cause) {
        return new IllegalStateException(
                "This transaction has fired more events than it may keep in memory, and a temporary file in "
                        + System.getProperty("java.io.tmpdir") + " could not hold them. Point java.io.tmpdir at a"
                        + " writable directory with room, or fire in smaller transactions.",
                cause);
    }
}
