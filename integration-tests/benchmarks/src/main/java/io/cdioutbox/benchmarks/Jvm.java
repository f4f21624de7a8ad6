package io.cdioutbox.benchmarks;

import io.cdioutbox.databases.TestDatabase;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.json.JsonMapper;

/** The runner's handle on the process that runs one system's {@link Trials}. It starts anew if it has died. */
final class Jvm {
    private final ProcessBuilder command;
    private final Options options;
    private final Path log;
    private @Nullable Process process;

    Jvm(Product product, Options options, Path directory) throws IOException {
        log = directory.resolve(product + ".log");
        Files.deleteIfExists(log);
        this.options = options;
        var words = new ArrayList<String>();
        words.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        words.addAll(List.of("-Xms256m", "-Xmx256m", "-XX:+ExitOnOutOfMemoryError"));
        options.jvm().forEach(option -> words.add(option.replace("{system}", product.toString())));
        System.getProperties().stringPropertyNames().stream()
                .filter(key -> key.startsWith(Options.PREFIX))
                .forEach(key -> words.add("-D" + key + "=" + System.getProperty(key)));
        words.addAll(List.of("-classpath", System.getProperty("java.class.path"), Trials.class.getName()));
        words.add(product.toString());
        command =
                new ProcessBuilder(words).directory(directory.toFile()).redirectError(Redirect.appendTo(log.toFile()));
    }

    Trials.Outcome run(Workload workload, TestDatabase database) throws IOException, InterruptedException {
        if (process == null || !process.isAlive()) {
            process = command.start();
        }
        Process running = process;
        var request = new Trials.Request(workload.name, database);
        Duration patience = Duration.ofMinutes(workload.once ? 5 : 2)
                .plus(options.warmUp().multipliedBy(1 + Trials.EXTRA_WARM_UP))
                .plus(options.time(workload).multipliedBy(20))
                .plusMillis(options.events() * 5L);
        try {
            return CompletableFuture.supplyAsync(() -> ask(running, request), task -> new Thread(task).start())
                    .get(patience.toSeconds(), TimeUnit.SECONDS);
        } catch (TimeoutException e) {
            running.destroyForcibly().waitFor();
            return new Trials.Outcome(List.of(), "no result in " + patience.toSeconds() + " seconds");
        } catch (ExecutionException e) {
            return new Trials.Outcome(
                    List.of(),
                    "its JVM ended with status " + running.destroyForcibly().waitFor());
        }
    }

    /** Other lines are the JVM's own, such as the flight recorder's. */
    private Trials.Outcome ask(Process running, Trials.Request request) {
        try {
            running.outputWriter()
                    .append(JsonMapper.shared().writeValueAsString(request))
                    .append('\n')
                    .flush();
            BufferedReader output = running.inputReader();
            for (String line = output.readLine(); line != null; line = output.readLine()) {
                if (line.startsWith(Trials.ANSWER)) {
                    return JsonMapper.shared().readValue(line.substring(Trials.ANSWER.length()), Trials.Outcome.class);
                }
                Files.writeString(log, line + "\n", StandardOpenOption.APPEND);
            }
            throw new IOException("No answer");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Ends its input, so that it exits in good order and writes any recording. */
    void stop() throws IOException, InterruptedException {
        if (process != null && process.isAlive()) {
            process.getOutputStream().close();
            process.waitFor();
        }
    }
}
