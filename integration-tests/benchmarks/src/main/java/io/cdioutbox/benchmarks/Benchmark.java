package io.cdioutbox.benchmarks;

import static java.util.Objects.requireNonNull;

import io.cdioutbox.benchmarks.Results.Entry;
import io.cdioutbox.benchmarks.trial.Figure;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.databind.json.JsonMapper;

/** Runs the chosen workloads, one system at a time, and reports as it goes. Its argument is the output directory. */
public final class Benchmark {
    private static final int RUNS_BESIDE_CONTROL = 3;

    private final Options options = Options.read();
    private final Workloads workloads = new Workloads();
    private final List<Workload> chosen = options.choose(workloads);
    private final Results results = new Results();
    private final Report report = new Report(results);
    private final Map<Product, Jvm> jvms = new EnumMap<>(Product.class);
    private final DatabaseServers databases = new DatabaseServers();
    private final long start = System.nanoTime();
    private final Path directory;

    private Benchmark(Path directory) {
        this.directory = directory;
        Path file = directory.resolve("results.json");
        if ((options.keep() || chosen.isEmpty()) && Files.exists(file)) {
            for (Results.Result result : JsonMapper.shared().readValue(file, Results.Result[].class)) {
                workloads.giving(result.workload()).ifPresent(workload -> results.keep(workload, result));
            }
        }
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
        try {
            for (Workload family :
                    chosen.stream().map(Workload::family).distinct().toList()) {
                measure(chosen.stream().filter(each -> each.family() == family).toList());
            }
        } finally {
            for (Jvm jvm : jvms.values()) {
                jvm.stop();
            }
        }
        save();
        if (options.publish()) {
            new Pages(directory.resolve("../../..").normalize(), workloads, results).update();
        }
        System.out.printf(
                "%n%s%nresults.json, results.md, results.svg and each system's log are in %s%n", verdicts(), directory);
        System.out.printf("To run again without Maven: java -Dbenchmark.only=drain @%s%n", rerun);
    }

    /** Measures these workloads and whatever they are compared with, in turns, since the machine's speed drifts. */
    private void measure(List<Workload> family) throws Exception {
        List<Entry> due = family.stream()
                .flatMap(Benchmark::entries)
                .distinct()
                .filter(entry -> jvms.containsKey(entry.product()) && !results.tried(entry.workload(), entry.product()))
                .toList();
        family.forEach(workload -> progress(workload + ": " + workload.description));
        int repeats = family.get(0).control == null ? 1 : RUNS_BESIDE_CONTROL;
        int rounds = repeats * due.stream().mapToInt(this::trials).max().orElse(0);
        for (int round = 0; round < rounds; round++) {
            int first = round * Math.max(1, due.size() / rounds);
            for (int turn = 0; turn < due.size(); turn++) {
                Entry entry = due.get((first + turn) % due.size());
                if (round < repeats * trials(entry)) {
                    runOnce(entry.workload(), entry.product());
                }
            }
        }
        report.verdicts(family).lines().skip(2).forEach(line -> System.out.println("       " + line));
    }

    private static Stream<Entry> entries(Workload workload) {
        return Stream.concat(
                workload.products.stream().map(product -> new Entry(workload, product)),
                workload.ratios().stream()
                        .flatMap(ratio -> ratio.rivals().stream().map(rival -> new Entry(ratio.workload(), rival))));
    }

    private int trials(Entry entry) {
        return entry.workload().once || entry.workload().server != null ? 1 : options.runs(entry.workload());
    }

    private void runOnce(Workload workload, Product product) throws Exception {
        if (workload.server != null) {
            read(workload.server, workload, product);
        } else if (results.failure(workload, product).isEmpty()) {
            record(
                    workload,
                    product,
                    requireNonNull(jvms.get(product)).run(workload, databases.databaseFor(workload.load)));
        }
    }

    private void read(String server, Workload workload, Product product) throws IOException {
        var logs = new ServerLogs(directory.resolve("../../servers/target/run").normalize());
        List<Figure> figures = logs.read(server, workload, product);
        if (figures.isEmpty()) {
            progress("  No rates in " + logs.of(server) + ". Run ThroughputCheck first, as docs/benchmark.md says");
        } else {
            progress("  From a log of " + Files.getLastModifiedTime(logs.of(server)));
            record(workload, product, new Trials.Outcome(figures, ""));
        }
    }

    private void record(Workload workload, Product product, Trials.Outcome outcome) throws IOException {
        results.add(workload, product, outcome);
        progress(String.format("  %-20s %-19s %s", workload, product, describe(outcome)));
        save();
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
        List<Results.Result> all = workloads.allWithControls().stream()
                .flatMap(workload -> results.of(workload).stream())
                .toList();
        JsonMapper.shared().writerWithDefaultPrettyPrinter().writeValue(directory.resolve("results.json"), all);
        Files.writeString(directory.resolve("results.md"), verdicts() + "\n" + report.figures(workloads.all()));
        Files.writeString(directory.resolve("results.svg"), Chart.draw(workloads, results));
    }

    private String verdicts() {
        return String.join(
                "\n",
                report.verdicts(workloads.all()),
                report.notRun(workloads.groups()),
                report.failures(workloads.allWithControls()));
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
