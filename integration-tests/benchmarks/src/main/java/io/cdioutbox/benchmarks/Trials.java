package io.cdioutbox.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cdioutbox.benchmarks.trial.Figure;
import io.cdioutbox.benchmarks.trial.Jit;
import io.cdioutbox.benchmarks.trial.Trial;
import io.cdioutbox.databases.TestDatabase;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.stream.Stream;
import org.springframework.core.NestedExceptionUtils;
import tools.jackson.databind.json.JsonMapper;

/** The JVM of one system. For each {@link Request} on its input it runs a trial, and prints an {@link Outcome}. */
final class Trials {
    static final String ANSWER = "outcome ";

    /** How many times the warm-up a workload may spend on runs that are discarded. */
    static final int EXTRA_WARM_UP = 3;

    private static final double MOST_COMPILING = 0.25;
    private static final int FIRST_EVENTS = 1000;
    private static final int MOST_EVENTS = 500_000;
    private static final int MOST_BYTES = 120_000_000;
    private static final Duration SHORT_RUN = Duration.ofSeconds(1);

    private final Options options = Options.read();
    private final Workloads workloads = new Workloads();
    private final Product product;
    private final Map<Workload, Double> rates = new HashMap<>();
    private final Map<Workload, Long> discardedNanos = new HashMap<>();
    private boolean warm;

    record Request(String workload, TestDatabase database) {}

    /** The figures of a trial, or why there are none. */
    record Outcome(List<Figure> figures, String failure) {}

    private Trials(Product product) {
        this.product = product;
    }

    public static void main(String[] arguments) throws Exception {
        Logger.getLogger("").setLevel(Level.WARNING);
        System.setProperty("logging.level.root", "warn");
        var trials = new Trials(Options.product(arguments[0]));
        var input = new BufferedReader(new InputStreamReader(System.in, UTF_8));
        for (String line = input.readLine(); line != null; line = input.readLine()) {
            Request request = JsonMapper.shared().readValue(line, Request.class);
            Workload workload = trials.workloads.named(request.workload());
            Outcome outcome = trials.attempt(workload, request.database());
            System.out.println(ANSWER + JsonMapper.shared().writeValueAsString(outcome));
        }
        System.exit(0);
    }

    private Outcome attempt(Workload workload, TestDatabase database) {
        try {
            if (!warm) {
                warm = true;
                warmUp(workload, database);
            }
            if (!workload.once && !options.warmUp().isZero()) {
                findRate(workload, database);
            }
            return new Outcome(runCompiled(workload, database), "");
        } catch (Exception e) {
            Logger.getGlobal().log(Level.SEVERE, workload + " failed", e);
            return new Outcome(
                    List.of(), NestedExceptionUtils.getMostSpecificCause(e).toString());
        }
    }

    /**
     * A small trial runs the code that only this workload needs. Its rate is too rough to size a long run by, so a short
     * run follows.
     */
    private void findRate(Workload workload, TestDatabase database) throws Exception {
        if (!rates.containsKey(workload)) {
            runShort(workload, database);
            if (options.time(workload).compareTo(SHORT_RUN.multipliedBy(2)) > 0 && !workload.load.latency()) {
                runShort(workload, database);
            }
        }
    }

    private void runShort(Workload workload, TestDatabase database) throws Exception {
        run(workload, database, Collections.min(List.of(SHORT_RUN, options.time(workload))));
    }

    /** Runs the common paths, and the first workload's own, until the JIT has had its time. */
    private void warmUp(Workload first, TestDatabase database) throws Exception {
        List<Workload> exercises = Stream.concat(
                        Stream.of("live-write", "live", "drain-write").map(workloads::named), Stream.of(first))
                .filter(workload -> !workload.once && workload.products.contains(product))
                .filter(workload -> workload.load.onPostgres() == first.load.onPostgres())
                .distinct()
                .toList();
        long end = System.nanoTime() + options.warmUp().toNanos();
        for (int i = 0; System.nanoTime() - end < 0; i++) {
            runShort(exercises.get(i % exercises.size()), database);
        }
    }

    /** A run that shared the cores with the JIT says little of the system, and counts as more warm-up. */
    private List<Figure> runCompiled(Workload workload, TestDatabase database) throws Exception {
        while (true) {
            long start = System.nanoTime();
            List<Figure> figures = run(workload, database, options.time(workload));
            if (workload.once
                    || !wasCompiling(workload, figures.get(0))
                    || discardedNanos.merge(workload, System.nanoTime() - start, Long::sum)
                            > options.warmUp().toNanos() * EXTRA_WARM_UP) {
                return figures;
            }
        }
    }

    private boolean wasCompiling(Workload workload, Figure figure) {
        return figure.cost() != null
                && Jit.millis() - figure.cost().compiledBefore()
                        > options.time(workload).toMillis() * MOST_COMPILING;
    }

    private List<Figure> run(Workload workload, TestDatabase database, Duration time) throws Exception {
        var size = new Trial.Size(events(workload, time), time, options.runs(workload), options.backlog());
        try (var trial = new Trial(database, workload.load, size, product.writesOnce())) {
            System.gc();
            workload.procedure.run(trial, product);
            rates.put(workload, trial.figures().get(0).value());
            Jit.awaitIdle();
            return trial.figures();
        }
    }

    /** As many events as take the time of one measurement, at the rate of the last. */
    private int events(Workload workload, Duration time) {
        if (options.events() > 0) {
            return options.events();
        }
        int most = Math.min(MOST_EVENTS, MOST_BYTES / workload.load.payloadSize());
        Double rate = rates.get(workload);
        if (rate == null && !workload.once) {
            return Math.min(FIRST_EVENTS, most / 10);
        }
        if (rate == null || workload.events > 0) {
            return workload.events;
        }
        int fewest = workload.load.perTransaction() > 1 ? FIRST_EVENTS : 100;
        return (int) Math.max(fewest, Math.min(most, rate * time.toMillis() / 1000));
    }
}
