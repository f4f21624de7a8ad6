package io.cdioutbox.spi;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.InstantSource;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.Comparator;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Appends to files that rotate by UTC day and by size. It keeps no state: the process that holds the directory's lock
 * looks for the newest file. Only that file is ever written to, so only it can end in a partial line after a crash.
 */
final class RotatingFiles implements ArchiveSink {
    private static final Pattern NAME = Pattern.compile("outbox-(\\d{4}-\\d\\d-\\d\\d)-(\\d{4,9})\\.jsonl");
    private static final int BLOCK = 8192;

    /** A file lock belongs to the complete process, and closing any channel to the file may release it. */
    private static final Object IN_THIS_PROCESS = new Object();

    private final ArchiveDirectory directory;
    private final long maxBytes;
    private final InstantSource clock;

    RotatingFiles(ArchiveDirectory directory, long maxBytes, InstantSource clock) {
        if (maxBytes < 1) {
            throw new IllegalArgumentException("A file's greatest size must be positive, but is " + maxBytes + ".");
        }
        this.directory = directory;
        this.maxBytes = maxBytes;
        this.clock = clock;
        try {
            // Repair now, because this node may never write again. If another holds the lock, it repairs the file.
            ifLocked(this::repairNewest);
        } catch (IOException e) {
            throw directory.unusable(e);
        }
    }

    @Override
    public void write(ArchiveBatch batch) throws IOException {
        byte[] bytes = batch.bytes();
        if (!ifLocked(root -> append(fileFor(bytes.length, root), bytes))) {
            throw new IOException("Another process is writing to " + directory.ensure());
        }
    }

    /** Runs the work if the lock is free. It does not wait, because the process that holds the lock may be frozen. */
    private boolean ifLocked(Work work) throws IOException {
        synchronized (IN_THIS_PROCESS) {
            Path root = directory.ensure();
            try (FileChannel lock = directory.open(root.resolve(".lock"))) {
                if (lock.tryLock() == null) {
                    return false;
                }
                work.run(root);
                return true;
            } catch (OverlappingFileLockException heldByAnotherApplication) {
                return false;
            }
        }
    }

    private Path fileFor(int length, Path root) throws IOException {
        String today = LocalDate.ofInstant(clock.instant(), ZoneOffset.UTC).toString();
        // If this node's clock is behind, it still appends to the newest file.
        Part part = repairNewest(root)
                .filter(newest -> newest.day().compareTo(today) >= 0)
                .orElse(new Part(today, 1));
        long size = Files.exists(part.in(root)) ? Files.size(part.in(root)) : 0;
        return (size > 0 && size + length > maxBytes ? new Part(part.day(), part.number() + 1) : part).in(root);
    }

    private void append(Path path, byte[] bytes) throws IOException {
        try (FileChannel file = directory.open(path)) {
            long before = file.size();
            try {
                directory.append(path, bytes);
            } catch (IOException e) {
                try {
                    file.truncate(before);
                } catch (IOException leftToTheNextWrite) {
                    e.addSuppressed(leftToTheNextWrite);
                }
                throw e;
            }
        }
        directory.flush();
    }

    /** Cuts off a partial last line. Its batch was never confirmed, so those events are still in the database. */
    private Optional<Part> repairNewest(Path root) throws IOException {
        Optional<Part> newest;
        try (Stream<Path> files = Files.list(root)) {
            newest = files.map(file -> NAME.matcher(String.valueOf(file.getFileName())))
                    .filter(Matcher::matches)
                    .map(name -> new Part(name.group(1), Integer.parseInt(name.group(2))))
                    .max(Comparator.comparing(Part::day).thenComparingInt(Part::number));
        }
        if (newest.isPresent()) {
            try (FileChannel file = directory.open(newest.get().in(root))) {
                long complete = endOfLastLine(file);
                if (complete < file.size()) {
                    file.truncate(complete).force(true);
                }
            }
        }
        return newest;
    }

    private static long endOfLastLine(FileChannel file) throws IOException {
        for (long end = file.size(); end > 0; end -= BLOCK) {
            long start = Math.max(0, end - BLOCK);
            ByteBuffer block = ByteBuffer.allocate((int) (end - start));
            while (block.hasRemaining()) {
                if (file.read(block, start + block.position()) < 0) {
                    throw new IOException("The newest archive file was shortened while it was read");
                }
            }
            for (int i = block.limit() - 1; i >= 0; i--) {
                if (block.get(i) == '\n') {
                    return start + i + 1;
                }
            }
        }
        return 0;
    }

    private record Part(String day, int number) {

        Path in(Path root) {
            return root.resolve(String.format(Locale.ROOT, "outbox-%s-%04d.jsonl", day, number));
        }
    }

    private interface Work {
        void run(Path root) throws IOException;
    }
}
