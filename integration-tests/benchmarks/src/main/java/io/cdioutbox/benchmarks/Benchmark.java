package io.cdioutbox.benchmarks;

import io.cdioutbox.benchmarks.trial.Figure;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import tools.jackson.databind.json.JsonMapper;

/** Runs the chosen workloads, one system at a time, and reports as it goes. Its argument is the output directory. */
public final class Benchmark {
    private static final int RUNS_BESIDE_CONTROL = 3;

    private final Options options = Options.read();
    private final Workloads workloads = new Workloads();
    private final List<Workload> chosen = workloads.select(options.only());
    private final Results results = new Results();
    private final Report report = new Report(results);
    private final Map<Product, Jvm> jvms = new EnumMap<>(Product.class);
    private final DatabaseServers databases = new DatabaseServers();
    private final List<Workload> begun = new ArrayList<>();
    private final long start = System.nanoTime();
    private final Path directory;

    private Benchmark(Path directory) {
        this.directory = directory;
    }

    /** Exits with 1 if a system failed, and with 2 if an option is wrong. A missed target is not a failure. */
    public static void main(String[] arguments) throws Exception {
        Benchmark benchmark;
        try {
            benchmark = new Benchmark(Path.of(arguments[0]).toAbsolutePath());
        } catch (IllegalArgumentException e) {
            System.err.println(e.getMessage());
            System.exit(2);
            return;
        }
        try (benchmark.databases) {
            benchmark.run();
        }
        System.exit(benchmark.results.anyFailure() ? 1 : 0);
    }

    private void run() throws Exception {
        Path rerun = writeLauncher();
        for (Product product : options.products()) {
            jvms.put(product, new Jvm(product, options, directory));
        }
        for (Workload workload : chosen) {
            if (workload.control != null) {
                alternate(workload.control, workload);
            }
            for (Target.Ratio ratio : workload.ratios()) {
                if (!ratio.workload().equals(workload)) {
                    measure(ratio.workload(), ratio.rivals());
                }
            }
            measure(workload, workload.products);
            report.verdicts(List.of(workload)).lines().skip(2).forEach(line -> System.out.println("       " + line));
        }
        for (Jvm jvm : jvms.values()) {
            jvm.stop();
        }
        System.out.printf(
                "%n%s%nresults.json, results.md, results.svg and each system's log are in %s%n", markdown(), directory);
        System.out.printf("To run again without Maven: java -Dbenchmark.only=drain @%s%n", rerun);
    }

    /** Interleaves the runs of those of the systems that have yet to be measured at the workload. */
    private void measure(Workload workload, Collection<Product> products) throws Exception {
        List<Product> due = products.stream()
                .filter(product -> jvms.containsKey(product) && !results.tried(workload, product))
                .toList();
        if (due.isEmpty()) {
            return;
        }
        if (!begun.contains(workload)) {
            begun.add(workload);
        }
        progress(workload + ": " + workload.description);
        if (workload.server != null) {
            var logs = new ServerLogs(directory.resolve("../../servers/target/run").normalize());
            for (Product product : due) {
                results.add(workload, product, new Trials.Outcome(logs.read(workload.server, workload, product), ""));
            }
            return;
        }
        for (int run = 0; run < (workload.once ? 1 : options.runs(workload)); run++) {
            for (int turn = 0; turn < due.size(); turn++) {
                runOnce(workload, due.get((run + turn) % due.size()));
            }
        }
    }

    private void alternate(Workload control, Workload workload) throws Exception {
        progress(workload + ", in turn with " + control + ": " + workload.description);
        begun.addAll(List.of(control, workload));
        for (int run = 0; run < options.runs(workload) * RUNS_BESIDE_CONTROL; run++) {
            runOnce(control, Product.CDI_OUTBOX);
            runOnce(workload, Product.CDI_OUTBOX);
        }
    }

    private void runOnce(Workload workload, Product product) throws Exception {
        Jvm jvm = jvms.get(product);
        if (jvm != null && results.failure(workload, product).isEmpty()) {
            Trials.Outcome outcome = jvm.run(workload, databases.databaseFor(workload.load));
            results.add(workload, product, outcome);
            progress(String.format("  %-19s %s", product, describe(outcome)));
            save();
        }
    }

    private static String describe(Trials.Outcome outcome) {
        return outcome.failure().isEmpty()
                ? outcome.figures().stream().map(Benchmark::describe).collect(Collectors.joining("; "))
                : "FAILED: " + outcome.failure();
    }

    private static String describe(Figure figure) {
        Figure.Cost cost = figure.cost();
        String reading = Report.number(figure.value()) + " " + figure.unit()
                + figure.suffix().replace('-', ' ');
        return cost == null
                ? reading
                : "%s (microseconds of CPU for each: JVM %s, database %s, idle %s)"
                        .formatted(
                                reading,
                                Report.number(cost.jvm()),
                                Report.number(cost.database()),
                                Report.number(cost.idle()));
    }

    private void progress(String line) {
        long seconds = (System.nanoTime() - start) / 1_000_000_000;
        System.out.printf("%2d:%02d  %s%n", seconds / 60, seconds % 60, line);
    }

    private void save() throws IOException {
        List<Results.Result> all = begun.stream()
                .flatMap(workload -> results.of(workload).stream())
                .toList();
        JsonMapper.shared().writerWithDefaultPrettyPrinter().writeValue(directory.resolve("results.json"), all);
        Files.writeString(directory.resolve("results.md"), markdown());
        Files.writeString(directory.resolve("results.svg"), Chart.draw(workloads, results));
    }

    private String markdown() {
        List<Workload> asked = begun.stream().filter(chosen::contains).toList();
        return String.join("\n", report.verdicts(asked), report.figures(begun), report.failures(begun));
    }

    /** Writes an argument file for the {@code java} command that starts this class as it was started now. */
    private Path writeLauncher() throws IOException {
        List<String> words = List.of(
                "-XX:TieredStopAtLevel=1",
                "-classpath",
                System.getProperty("java.class.path"),
                Benchmark.class.getName(),
                directory.toString());
        return Files.write(
                directory.resolve("benchmark.args"),
                words.stream()
                        .map(word -> '"' + word.replace("\\", "\\\\") + '"')
                        .toList());
    }
}
