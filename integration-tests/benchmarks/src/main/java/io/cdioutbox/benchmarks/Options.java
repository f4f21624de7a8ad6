package io.cdioutbox.benchmarks;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** The {@code benchmark.} system properties, which docs/benchmark.md describes. An empty one has its default. */
record Options(
        List<String> only,
        List<String> skip,
        List<Product> products,
        int runs,
        int events,
        Duration time,
        Duration steady,
        Duration warmUp,
        int backlog,
        List<String> jvm,
        boolean keep,
        boolean publish) {
    static final String PREFIX = "benchmark.";

    static Options read() {
        List<Product> products =
                words("systems", ",").stream().map(Options::product).toList();
        return new Options(
                words("only", ","),
                words("skip", ","),
                products.isEmpty() ? List.of(Product.values()) : products,
                (int) number("runs", 0, 1),
                (int) number("events", 0, 0),
                Duration.ofMillis((long) (number("seconds", 0, 0.01) * 1000)),
                Duration.ofMillis((long) (number("minutes", 10, 0.01) * 60_000)),
                Duration.ofMillis((long) (number("warmup", 12, 0) * 1000)),
                (int) number("backlog", 1_000_000, 100),
                words("jvm", "\\s+"),
                flag("keep"),
                flag("publish"));
    }

    /** The group {@code mysql} needs a program that few machines have, so it runs only when it is named. */
    List<Workload> choose(Workloads workloads) {
        if (only.equals(List.of("none"))) {
            return List.of();
        }
        var chosen = new ArrayList<>(only.isEmpty() ? workloads.all() : workloads.select(only));
        chosen.removeAll(workloads.select(only.isEmpty() ? List.of("mysql") : List.of()));
        chosen.removeAll(workloads.select(skip));
        return chosen;
    }

    int runs(Workload workload) {
        return runs > 0 ? runs : workload.runs;
    }

    Duration time(Workload workload) {
        if (workload.steady) {
            return steady;
        }
        return time.isZero() ? workload.time : time;
    }

    static Product product(String name) {
        return Arrays.stream(Product.values())
                .filter(product -> product.toString().equals(name))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException(
                        PREFIX + "systems: there is no " + name + ". Choose among " + List.of(Product.values())));
    }

    private static List<String> words(String key, String separator) {
        return Arrays.stream(text(key).split(separator, -1))
                .map(String::strip)
                .filter(word -> !word.isEmpty())
                .toList();
    }

    private static double number(String key, double fallback, double least) {
        String text = text(key);
        if (text.isEmpty()) {
            return fallback;
        }
        if (!text.matches("\\d+(\\.\\d+)?") || Double.parseDouble(text) < least) {
            throw new IllegalArgumentException(PREFIX + key + " is " + text + ". Give a number of at least " + least);
        }
        return Double.parseDouble(text);
    }

    private static boolean flag(String key) {
        if (!List.of("", "true", "false").contains(text(key))) {
            throw new IllegalArgumentException(PREFIX + key + " is " + text(key) + ". Give true or false");
        }
        return text(key).equals("true");
    }

    private static String text(String key) {
        return System.getProperty(PREFIX + key, "").strip();
    }
}
