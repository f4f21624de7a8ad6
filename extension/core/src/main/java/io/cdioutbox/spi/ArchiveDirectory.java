package io.cdioutbox.spi;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.FileOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Set;

/** A directory whose files only their owner can read, and whose writes survive a power cut. */
final class ArchiveDirectory {
    private final Path path;

    /** False on Windows, which has no file modes and cannot open a directory to flush it. */
    private final boolean posix;

    ArchiveDirectory(Path path) {
        this.path = path.toAbsolutePath();
        this.posix = path.getFileSystem().supportedFileAttributeViews().contains("posix");
        try {
            if (!Files.isWritable(ensure())) {
                throw new AccessDeniedException(this.path.toString());
            }
        } catch (IOException e) {
            throw unusable(e);
        }
    }

    /** Returns the directory, and creates it again if someone has deleted it. */
    Path ensure() throws IOException {
        make(path);
        return path;
    }

    /** Opens a file for reading and writing, and creates it if it is missing. */
    FileChannel open(Path file) throws IOException {
        return FileChannel.open(file, Set.of(CREATE, READ, WRITE), mode("rw-------"));
    }

    /** Appends to a file, which it creates if it is missing, and waits until the bytes are on the disk. */
    void append(Path file, byte[] bytes) throws IOException {
        // A stream writes all in one system call. A channel would be closed halfway by an undeployment's interrupt.
        try (FileChannel channel = open(file);
                var end = new FileOutputStream(file.toFile(), true)) {
            end.write(bytes);
            channel.force(true);
        }
    }

    /** Waits until the files' names are on the disk. */
    void flush() throws IOException {
        flush(path);
    }

    UncheckedIOException unusable(IOException cause) {
        return new UncheckedIOException("The archive's directory " + path + " cannot be used (" + cause + ").", cause);
    }

    private void make(Path directory) throws IOException {
        Path parent = directory.getParent();
        if (parent != null && !Files.isDirectory(directory)) {
            make(parent);
            Files.createDirectories(directory, mode("rwx------"));
            flush(parent);
        }
    }

    private void flush(Path directory) throws IOException {
        if (posix) {
            try (FileChannel entries = FileChannel.open(directory, READ)) {
                entries.force(true);
            }
        }
    }

    private FileAttribute<?>[] mode(String permissions) {
        return posix
                ? new FileAttribute<?>[] {
                    PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString(permissions))
                }
                : new FileAttribute<?>[0];
    }
}
