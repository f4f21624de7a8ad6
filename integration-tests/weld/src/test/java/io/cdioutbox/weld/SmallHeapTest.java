package io.cdioutbox.weld;

import static org.assertj.core.api.Assertions.assertThat;

import io.cdioutbox.Durable;
import io.cdioutbox.testing.Application;
import io.cdioutbox.testing.OutboxNode;
import jakarta.enterprise.context.Dependent;
import jakarta.enterprise.event.Observes;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A backlog of the largest payloads, drained by a JVM that could not hold one for each of its workers. */
class SmallHeapTest extends OnPostgres {
    private static final int EVENTS = 24;
    private static final String LARGEST = "x".repeat((10 << 20) - 100);

    @Dependent
    static class Reader {
        @Durable
        void on(@Observes Note note) throws InterruptedException {
            Thread.sleep(100); // A receiver's latency, during which further calls would start.
            assertThat(note.text()).hasSameSizeAs(LARGEST);
        }
    }

    /** The small JVM. Any {@code OutOfMemoryError} ends it, with a status other than 0. */
    public static void main(String[] database) {
        var application = Application.of(Reader.class).database(database[0], database[1], database[2]);
        try (var node = OutboxNode.start(application)) {
            node.outbox().dispatch();
        }
    }

    @Test
    void runningPayloadsStayWithinTheHeap(@TempDir Path directory) throws Exception {
        start(manual(Reader.class));
        for (int i = 0; i < EVENTS; i++) {
            node.fire(new Note(LARGEST));
        }
        Path output = directory.resolve("output");
        Process small = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-Xmx256m",
                        "-XX:+ExitOnOutOfMemoryError",
                        "-cp",
                        System.getProperty("java.class.path"),
                        getClass().getName(),
                        database.url(),
                        database.user(),
                        database.password())
                .redirectErrorStream(true)
                .redirectOutput(output.toFile())
                .start();
        try {
            assertThat(small.waitFor()).as(Files.readString(output)).isZero();
        } finally {
            small.destroyForcibly();
        }
        assertThat(query("SELECT id FROM outbox_delivery UNION ALL SELECT id FROM outbox_dead_letter"))
                .isEmpty();
    }
}
