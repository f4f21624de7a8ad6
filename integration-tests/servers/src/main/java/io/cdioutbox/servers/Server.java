package io.cdioutbox.servers;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.ProcessBuilder.Redirect;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.regex.Pattern;
import org.apache.commons.io.FileUtils;
import org.jspecify.annotations.Nullable;

/**
 * A server with its configuration, data and log in a directory of its own, so that one unpacked distribution serves
 * many. One thread drives it. If it is still running when the JVM ends, it is killed.
 */
public abstract class Server implements AutoCloseable {
    static final String LOOPBACK = "127.0.0.1";

    /** For a short life on a small machine, and with telemetry that is sent nowhere unless an application says so. */
    static final List<String> JVM_OPTIONS = List.of(
            "-Xmx1g",
            "-XX:TieredStopAtLevel=" + (Boolean.getBoolean("measuring") ? 4 : 1),
            "-XX:+UseSerialGC",
            "-XX:SoftRefLRUPolicyMSPerMB=0",
            "-Djava.net.preferIPv4Stack=true",
            "-Djava.awt.headless=true",
            "-Dpatience=" + Long.getLong("patience", 60),
            "-Dotel.traces.exporter=none",
            "-Dotel.metrics.exporter=none",
            "-Dotel.logs.exporter=none");

    private static final Duration PATIENCE = Duration.ofMinutes(5);

    final Path home;
    final Path directory;
    final int httpPort = freePort();
    private final Path log;
    private volatile @Nullable Process process;

    Server(Path home, Path directory) throws IOException {
        this.home = home.toAbsolutePath();
        this.directory = directory.toAbsolutePath();
        FileUtils.deleteDirectory(this.directory.toFile());
        log = Files.createFile(Files.createDirectories(this.directory).resolve("console.log"));
        Runtime.getRuntime().addShutdownHook(new Thread(this::kill));
    }

    /**
     * Starts a WAR or an EAR, and returns once it runs. It stays deployed across restarts.
     *
     * @throws DeploymentRefused if the server will not start it; nothing of it is left then
     */
    public abstract void deploy(Path archive) throws IOException;

    /** Stops and removes the application that was deployed from a file of this name. */
    public abstract void undeploy(String fileName) throws IOException;

    /** Adds a user to the server's default realm. Call it before {@link #start}, and once for each group. */
    public abstract void addUser(User user) throws IOException;

    /** Sets a key of MicroProfile Config for all applications, in the server's own way. Call it before {@link #start}. */
    public abstract void addSetting(String key, String value) throws IOException;

    /** Lets users sign in until the result is closed, on a server where that is not always so. */
    public Closeable enableSecurity() throws IOException {
        return () -> {};
    }

    abstract ProcessBuilder command();

    /** What the server logs once it has booted. */
    abstract String readyMessage();

    /** Boots the server, for the first time or after it was killed or closed, and waits until it is ready. */
    public final void start() throws IOException {
        int mark = log().length();
        process = command()
                .directory(directory.toFile())
                .redirectErrorStream(true)
                .redirectOutput(Redirect.appendTo(log.toFile()))
                .start();
        awaitLog(mark, readyMessage());
    }

    /** Ends the server as {@code kill -9} does. */
    public final void kill() {
        Process running = process;
        if (running != null) {
            List<ProcessHandle> children = running.descendants().toList();
            children.forEach(ProcessHandle::destroyForcibly);
            running.destroyForcibly().onExit().join();
        }
    }

    /** Stops the server as {@code SIGSTOP} does, until the result is closed. */
    public final Closeable freeze() throws IOException {
        signal("-STOP");
        return () -> signal("-CONT");
    }

    private void signal(String name) throws IOException {
        Process kill = new ProcessBuilder("sh", "-c", "kill " + name + " " + jvm().pid()).start();
        if (kill.onExit().join().exitValue() != 0) {
            throw new IOException("kill " + name + " failed");
        }
    }

    /** Lets the server shut down in good order, and kills it if it will not. */
    @Override
    public final void close() {
        Process running = process;
        if (running != null && running.isAlive()) {
            jvm().destroy();
            running.onExit().completeOnTimeout(running, 1, TimeUnit.MINUTES).join();
            kill();
        }
    }

    /** The address of a path that starts with a slash. */
    public final URI uri(String path) {
        return URI.create("http://" + LOOPBACK + ":" + httpPort + path);
    }

    /** Where MicroProfile Health answers. */
    public URI health() {
        return uri("/health");
    }

    /** All that the server has printed. */
    public final String log() {
        try {
            return new String(Files.readAllBytes(log), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Runs a diagnostic command of the JDK's {@code jcmd} in the server, and returns what it printed. */
    public final String diagnose(String command) throws IOException {
        Process jcmd = new ProcessBuilder(jdkTool("jcmd"), Long.toString(jvm().pid()), command)
                .redirectErrorStream(true)
                .start();
        return new String(jcmd.getInputStream().readAllBytes(), UTF_8);
    }

    /** Waits for a match of the pattern after the first {@code mark} characters of the log. */
    final void awaitLog(int mark, String regex) {
        Pattern pattern = Pattern.compile(regex);
        await("log " + regex, () -> pattern.matcher(log()).find(mark));
    }

    final void await(String what, BooleanSupplier done) {
        long deadline = System.nanoTime() + PATIENCE.toNanos();
        while (!done.getAsBoolean()) {
            if (!running().isAlive() || System.nanoTime() - deadline > 0) {
                throw new IllegalStateException("The server did not " + what + ". See " + log);
            }
            LockSupport.parkNanos(Duration.ofMillis(100).toNanos());
        }
    }

    static ProcessBuilder java(List<String> arguments) {
        var command = new ArrayList<>(List.of(jdkTool("java")));
        command.addAll(JVM_OPTIONS);
        command.addAll(arguments);
        return new ProcessBuilder(command);
    }

    static int freePort() throws IOException {
        try (var socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            return socket.getLocalPort();
        }
    }

    /** The server's own process, which is the launcher's child where there is a launcher. */
    private ProcessHandle jvm() {
        return running().children().findFirst().orElse(running().toHandle());
    }

    private Process running() {
        Process running = process;
        if (running == null) {
            throw new IllegalStateException("The server has not been started");
        }
        return running;
    }

    private static String jdkTool(String name) {
        return Path.of(System.getProperty("java.home"), "bin", name).toString();
    }
}
