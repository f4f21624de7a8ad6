package io.cdioutbox.brokers;

import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.awaitility.core.ConditionFactory;

/** A program in a JVM of its own, which can be killed and started again. Its log goes to {@code target/processes}. */
final class Jvm implements AutoCloseable {
    private static final String UP = "The program is up";

    private final List<String> command = new ArrayList<>();
    private final String name;
    private Process process;
    private Path log;

    Jvm(Class<?> main, String... arguments) {
        name = main.getSimpleName();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(List.of("-XX:+UseSerialGC", "-XX:-UsePerfData", "-Xmx512m"));
        if (!Boolean.getBoolean("measuring")) {
            command.add("-XX:TieredStopAtLevel=1");
        }
        command.add("-Djava.util.logging.config.file=" + System.getProperty("java.util.logging.config.file"));
        command.addAll(List.of("-classpath", System.getProperty("java.class.path"), main.getName()));
        command.addAll(List.of(arguments));
    }

    /** For the program itself: reports that it is up, and returns when it is to stop or the test's JVM has ended. */
    static void serve() throws IOException {
        System.out.println(UP);
        System.in.transferTo(OutputStream.nullOutputStream());
    }

    /** Does not wait for the program. */
    Jvm start() throws IOException {
        log = Files.createTempFile(Files.createDirectories(Path.of("target", "processes")), name, ".log");
        process = new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
        return this;
    }

    void awaitUp() {
        eventually()
                .failFast("It has ended: see " + log, () -> !process.isAlive())
                .until(() -> Files.readString(log).contains(UP));
    }

    /** Repeats a step until the program has ended. */
    void stopDuring(Runnable step) throws IOException {
        step.run();
        process.getOutputStream().close();
        eventually().until(() -> {
            step.run();
            return !process.isAlive();
        });
    }

    /** {@code kill -9}. */
    void kill() {
        process.destroyForcibly().onExit().join();
    }

    @Override
    public void close() {
        kill();
    }

    static ConditionFactory eventually() {
        return await().atMost(Duration.ofSeconds(Long.getLong("patience", 120)))
                .pollInSameThread()
                .pollInterval(Duration.ofMillis(50));
    }

    static String freeAddress() throws IOException {
        try (var socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            return "127.0.0.1:" + socket.getLocalPort();
        }
    }
}
