package io.cdioutbox.benchmarks;

import com.fasterxml.jackson.annotation.JsonPropertyOrder;
import io.cdioutbox.benchmarks.trial.Figure;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The readings so far. A system that has failed in a workload has no result in it, whatever its other runs gave. */
final class Results {
    private final Map<Entry, List<Figure>> figures = new HashMap<>();
    private final Map<Entry, String> failures = new HashMap<>();

    private final Map<Entry, List<Result>> earlier = new HashMap<>();

    record Entry(Workload workload, Product product) {}

    /** An element of results.json. */
    @JsonPropertyOrder({"workload", "system", "unit", "median", "min", "max"})
    record Result(String workload, String system, String unit, double median, double min, double max) {

        /** How many times as good this is: a greater rate, or less of anything else. */
        double timesAsGoodAs(Result other) {
            return unit.equals(Figure.RATE) ? median / other.median : other.median / median;
        }

        /** The same for this one's worst run and the other's best. */
        double leastTimesAsGoodAs(Result other) {
            return unit.equals(Figure.RATE) ? min / other.max : other.min / max;
        }

        double mostTimesAsGoodAs(Result other) {
            return 1 / other.leastTimesAsGoodAs(this);
        }

        Product product() {
            return Options.product(system);
        }
    }

    /** Keeps a result of an earlier run, until the system is measured at the workload again. */
    void keep(Workload workload, Result result) {
        if (workload.products.contains(result.product())) {
            earlier.computeIfAbsent(new Entry(workload, result.product()), key -> new ArrayList<>())
                    .add(result);
        }
    }

    void add(Workload workload, Product product, Trials.Outcome outcome) {
        var entry = new Entry(workload, product);
        earlier.remove(entry);
        List<Figure> readings = figures.computeIfAbsent(entry, key -> new ArrayList<>());
        readings.addAll(outcome.figures());
        if (!outcome.failure().isEmpty()) {
            readings.clear();
            failures.put(entry, outcome.failure());
        }
    }

    boolean tried(Workload workload, Product product) {
        return figures.containsKey(new Entry(workload, product));
    }

    Optional<String> failure(Workload workload, Product product) {
        return Optional.ofNullable(failures.get(new Entry(workload, product)));
    }

    boolean anyFailure() {
        return !failures.isEmpty();
    }

    Optional<Result> of(Workload workload, String suffix, Product product) {
        return of(workload, product).stream()
                .filter(result -> result.workload().equals(workload.name + suffix))
                .findFirst();
    }

    /** Every system's results at a workload, with those that it takes from the plain one. */
    List<Result> of(Workload workload) {
        var results = new ArrayList<Result>();
        for (Product product : Product.values()) {
            results.addAll(of(workload, product));
            if (workload.plain != null && workload.borrows(product)) {
                of(workload.plain, "", product)
                        .map(it -> new Result(workload.name, it.system(), it.unit(), it.median(), it.min(), it.max()))
                        .ifPresent(results::add);
            }
        }
        return results;
    }

    private List<Result> of(Workload workload, Product product) {
        var entry = new Entry(workload, product);
        List<Figure> readings = figures.get(entry);
        if (readings == null) {
            return earlier.getOrDefault(entry, List.of());
        }
        return readings.stream()
                .map(Figure::suffix)
                .distinct()
                .flatMap(suffix -> summary(workload.name + suffix, readings, suffix, product).stream())
                .toList();
    }

    private static Optional<Result> summary(String name, List<Figure> readings, String suffix, Product product) {
        List<Figure> matching = readings.stream()
                .filter(figure -> figure.suffix().equals(suffix))
                .toList();
        double[] values = matching.stream().mapToDouble(Figure::value).sorted().toArray();
        int last = values.length - 1;
        return matching.stream()
                .findFirst()
                .map(first -> new Result(
                        name,
                        product.toString(),
                        first.unit(),
                        round((values[last / 2] + values[(last + 1) / 2]) / 2),
                        round(values[0]),
                        round(values[last])));
    }

    private static double round(double value) {
        return Math.round(value * 1000) / 1000.0;
    }
}
