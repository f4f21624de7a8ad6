package io.cdioutbox.benchmarks;

import java.time.Duration;
import java.util.Arrays;
import java.util.List;

/** The {@code benchmark.} system properties, which docs/benchmark.md describes. An empty one has its default. */
record Options(
        List<String> only,
        List<Product> products,
        int runs,
        int events,
        Duration time,
        Duration steady,
        Duration warmUp,
        int backlog,
        List<String> jvm) {
    static final String PREFIX = "benchmark.";

    static Options read() {
        List<Product> products =
                words("systems", ",").stream().map(Options::product).toList();
        return new Options(
                words("only", ","),
                products.isEmpty() ? List.of(Product.values()) : products,
                (int) number("runs", 0, 1),
                (int) number("events", 0, 0),
                Duration.ofMillis((long) (number("seconds", 0, 0.01) * 1000)),
                Duration.ofMillis((long) (number("minutes", 10, 0.01) * 60_000)),
                Duration.ofMillis((long) (number("warmup", 12, 0) * 1000)),
                (int) number("backlog", 1_000_000, 100),
                words("jvm", "\\s+"));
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

    private static String text(String key) {
        return System.getProperty(PREFIX + key, "").strip();
    }
}
