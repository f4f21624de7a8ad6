package io.cdioutbox.newcomer;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.awaitility.core.ThrowingRunnable;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

/**
 * Follows {@code docs/tutorial.md} as a reader does, on a free port. The language of each code block says what to do:
 * {@code sh} is run, {@code text} is what that printed, {@code log} is awaited in the server's log, and any other block
 * is the file that the sentence before it names. The build has done the first step, into a repository of its own.
 */
@DisabledOnOs(value = OS.WINDOWS, disabledReason = "The tutorial needs a Unix shell")
class TutorialIT {
    private static final Pattern BLOCK = Pattern.compile("(?s)(?:`([^`\n]+)`:\n\n)?```(\\w+)\n(.*?)```");
    private static final Duration PATIENCE = Duration.ofMinutes(3);
    private static final String SMALL_JVM = "-Xmx512m -XX:TieredStopAtLevel=1 -XX:+UseSerialGC";

    @TempDir(cleanup = CleanupMode.ON_SUCCESS)
    Path project;

    private final int port = freePort();
    private @Nullable Process server;
    private String lastScript = "";
    private String lastOutput = "";

    @Test
    void aReaderSeesWhatThePageShows() throws Exception {
        String page = Files.readString(Path.of("../../docs/tutorial.md"));
        assertThat(page).contains("<version>" + System.getProperty("outbox.version") + "</version>");
        useTheInstalledJars();

        var blocks = BLOCK.matcher(page.substring(page.indexOf("\n## 2.")));
        while (blocks.find()) {
            String content = blocks.group(3);
            switch (blocks.group(2)) {
                case "sh" -> execute(content.replace("localhost:8080", "127.0.0.1:" + port));
                case "text" -> expectOutput(content);
                case "log" -> content.lines().forEach(this::expectInLog);
                default -> Files.writeString(project.resolve(blocks.group(1)), content);
            }
        }

        assertThat(project.resolve("mail").toFile().list()).containsOnly("order-1.txt", "order-3.txt");
    }

    /** Asks the server to shut down, as Ctrl+C does, and kills it if it will not. */
    @AfterEach
    void stopServer() throws InterruptedException {
        if (server != null) {
            List<ProcessHandle> processes = Stream.concat(server.descendants(), Stream.of(server.toHandle()))
                    .toList();
            server.descendants()
                    .filter(process -> process.info().command().orElse("").endsWith("java"))
                    .forEach(ProcessHandle::destroy);
            server.waitFor(1, TimeUnit.MINUTES);
            processes.forEach(ProcessHandle::destroyForcibly);
        }
    }

    private void useTheInstalledJars() throws IOException {
        Path options = Files.createDirectory(project.resolve(".mvn"));
        String outerRepository =
                Path.of(System.getProperty("outer.repository")).toUri().toString();
        Files.writeString(
                options.resolve("settings.xml"),
                Files.readString(Path.of("src/it/settings.xml")).replace("@localRepositoryUrl@", outerRepository));
        Files.writeString(options.resolve("maven.config"), "--global-settings=.mvn/settings.xml\n");
    }

    private void execute(String script) throws IOException, InterruptedException {
        if (script.contains("standalone.sh")) {
            stopServer();
            server = start(script, serverLog());
        } else {
            lastScript = script;
            lastOutput = run(script);
        }
    }

    /** A handler runs a moment after the commit, so a script that changes nothing is repeated until it shows that. */
    private void expectOutput(String expected) {
        if (lastScript.contains("POST")) {
            assertThat(lastOutput).as(lastScript).isEqualTo(expected);
        } else {
            eventually(() -> assertThat(run(lastScript)).as(lastScript).isEqualTo(expected));
        }
    }

    private void expectInLog(String line) {
        String pattern =
                Stream.of(line.split(" ?\\.\\.\\. ?")).map(Pattern::quote).collect(joining(".*"));
        eventually(() -> assertThat(serverLog()).content().containsPattern(pattern));
    }

    /** Returns what the script printed. Only a failure of Maven is one for good: the rest shows in the output. */
    private String run(String script) throws IOException, InterruptedException {
        Path output = project.resolve("script.log");
        int status = start(script, output).waitFor();
        String printed = Files.readString(output);
        if (script.startsWith("mvn")) {
            assertThat(status).as(printed).isZero();
        }
        return printed;
    }

    private Process start(String script, Path output) throws IOException {
        var builder = new ProcessBuilder("sh", "-ec", script)
                .directory(project.toFile())
                .redirectErrorStream(true)
                .redirectOutput(output.toFile());
        var environment = builder.environment();
        environment.put("JAVA_HOME", System.getProperty("java.home"));
        environment.merge("PATH", System.getProperty("maven.home") + "/bin", (path, maven) -> maven + ":" + path);
        environment.put("MAVEN_OPTS", SMALL_JVM + " -Dmaven.repo.local=" + System.getProperty("inner.repository"));
        environment.put(
                "JAVA_OPTS",
                SMALL_JVM + " -Djboss.https.port=0 -Djboss.management.http.port=0 -Djboss.http.port=" + port);
        // Without a terminal, curl would print a progress meter.
        environment.put("CURL_HOME", project.toString());
        Files.writeString(project.resolve(".curlrc"), "silent\nshow-error\nnoproxy = \"*\"\nmax-time = 120\n");
        return builder.start();
    }

    private Path serverLog() {
        return project.resolve("server.log");
    }

    private static void eventually(ThrowingRunnable assertion) {
        await().atMost(PATIENCE).untilAsserted(assertion);
    }

    private static int freePort() {
        try (var socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            return socket.getLocalPort();
        } catch (IOException e) {
            throw new IllegalStateException(e);
        }
    }
}
