package io.cdioutbox.benchmarks;

import io.cdioutbox.benchmarks.Results.Result;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The results as Markdown tables, padded so that they read well on a terminal too. */
record Report(Results results) {
    static final String UNLIKE =
            "Unlike handlers: this system has one event in each transaction, and cdi-outbox has several.";

    private static final String NOT_RUN = "not run";
    private static final List<String> HEADINGS =
            List.of("Workload", "cdi-outbox", "Against", "Ratio", "Target", "Verdict", "Notes");

    /** A row for each target of the workloads that ran. */
    String verdicts(List<Workload> workloads) {
        var rows = new ArrayList<>(List.of(HEADINGS));
        for (Workload workload : workloads.stream().filter(this::ran).toList()) {
            for (Target target : workload.targets) {
                rows.add(row(workload, target));
            }
            if (workload.targets.isEmpty()) {
                rows.add(List.of(name(workload, ""), ours(workload, ""), "", "", "", "", ""));
            }
        }
        return table(rows);
    }

    /** A line for each group, with its workloads that have a target and did not run. */
    String notRun(Map<String, List<Workload>> groups) {
        var lines = new StringBuilder();
        groups.forEach((group, workloads) -> {
            List<String> names = workloads.stream()
                    .filter(workload -> !workload.targets.isEmpty() && !ran(workload))
                    .map(workload -> name(workload, ""))
                    .toList();
            if (!names.isEmpty()) {
                lines.append("- %s, in %s: %s\n".formatted(NOT_RUN, group, String.join(", ", names)));
            }
        });
        return lines + "- " + NOT_RUN
                + ": that `replacing` costs `drain-write` nothing when unused, which takes two builds\n";
    }

    private boolean ran(Workload workload) {
        return results.of(workload).stream().anyMatch(result -> result.product() == Product.CDI_OUTBOX)
                || results.failure(workload, Product.CDI_OUTBOX).isPresent();
    }

    /** Each figure with its range, and a column for each system that has any. */
    String figures(List<Workload> workloads) {
        List<Product> products = workloads.stream()
                .flatMap(workload -> results.of(workload).stream())
                .map(Result::product)
                .distinct()
                .sorted()
                .toList();
        var rows = new ArrayList<List<String>>();
        rows.add(Stream.concat(Stream.of("Workload", "Unit"), products.stream().map(Product::toString))
                .toList());
        for (Workload workload : workloads) {
            results.of(workload).stream()
                    .collect(Collectors.groupingBy(Result::workload, LinkedHashMap::new, Collectors.toList()))
                    .forEach((figure, all) -> rows.add(Stream.concat(
                                    Stream.of("`" + figure + "`", all.get(0).unit()),
                                    products.stream().map(product -> cell(workload, all, product)))
                            .toList()));
        }
        String table = table(rows);
        return table.contains("†") ? table + "\n† " + UNLIKE + "\n" : table;
    }

    /** The figure of cdi-outbox at each workload, and its ratios to its other workloads. */
    String ratios(List<Workload> workloads) {
        var rows = new ArrayList<>(List.of(List.of("Workload", "Situation", "Result", "Compared with")));
        for (Workload workload : workloads) {
            results.of(workload, "", Product.CDI_OUTBOX)
                    .ifPresent(own -> rows.add(List.of(
                            name(workload, ""), workload.description, ours(workload, ""), ownRatios(workload, own))));
        }
        return table(rows);
    }

    private String ownRatios(Workload workload, Result own) {
        return workload.ratios().stream()
                .filter(ratio -> ratio.rivals().equals(List.of(Product.CDI_OUTBOX)))
                .map(Target.Ratio::workload)
                .flatMap(other -> results.of(other, "", Product.CDI_OUTBOX).stream()
                        .map(theirs -> number(own.timesAsGoodAs(theirs)) + "× "
                                + (other.equals(workload.control)
                                        ? "`" + other.description + "`, in alternate runs"
                                        : name(other, ""))))
                .collect(Collectors.joining("; "));
    }

    private String cell(Workload workload, List<Result> all, Product product) {
        return all.stream()
                .filter(result -> result.product() == product)
                .map(result -> range(result) + (workload.isUnlike(product) ? " †" : ""))
                .findFirst()
                .orElse(results.failure(workload, product).isPresent() ? "failed" : "");
    }

    String failures(List<Workload> workloads) {
        var lines = new StringBuilder();
        for (Workload workload : workloads) {
            for (Product product : workload.products) {
                results.failure(workload, product)
                        .ifPresent(why -> lines.append("- %s FAILED in `%s`: %s\n".formatted(product, workload, why)));
            }
        }
        return lines.toString();
    }

    private List<String> row(Workload workload, Target target) {
        Optional<Result> ours = results.of(workload, target.suffix(), Product.CDI_OUTBOX);
        var row = new ArrayList<>(List.of(name(workload, target.suffix()), ours(workload, target.suffix())));
        if (target instanceof Target.Limit limit) {
            String verdict = ours.map(result -> Verdict.atMost(limit.most(), result.min(), result.max())
                            .toString())
                    .orElse(whyNone(workload));
            row.addAll(List.of("", "", "at most " + number(limit.most()), verdict, ""));
        } else if (target instanceof Target.Ratio ratio) {
            row.addAll(comparison(workload, ours, ratio));
        }
        return row;
    }

    private List<String> comparison(Workload workload, Optional<Result> ours, Target.Ratio target) {
        List<Result> rivals = target.rivals().stream()
                .flatMap(rival -> results.of(target.workload(), target.suffix(), rival).stream())
                .toList();
        String goal = target.factor() == 0 ? "" : number(target.factor()) + "x";
        if (ours.isEmpty() || rivals.isEmpty()) {
            return List.of(
                    target.rivals().stream().map(Product::toString).collect(Collectors.joining(", ")),
                    "",
                    goal,
                    whyNone(workload),
                    "");
        }
        Result own = ours.get();
        Result best = Collections.min(rivals, Comparator.comparing(own::timesAsGoodAs));
        double low = rivals.stream().mapToDouble(own::leastTimesAsGoodAs).min().orElseThrow();
        double high = rivals.stream().mapToDouble(own::mostTimesAsGoodAs).min().orElseThrow();
        Product rival = best.product();
        var notes = new ArrayList<String>();
        if (workload.isUnlike(rival)) {
            notes.add("unlike handlers: theirs has one event in each transaction");
        }
        if (rival != Product.CDI_OUTBOX) {
            notes.add("theirs is " + rival.guarantee(target.workload().load));
        }
        if (rivals.size() < target.rivals().size()) {
            notes.add("not every peer ran");
        }
        return List.of(
                (rival == Product.CDI_OUTBOX ? "our" : rival.toString())
                        + (target.workload().equals(workload) ? "" : " " + name(target.workload(), ""))
                        + ": " + range(best),
                number(own.timesAsGoodAs(best)) + "x" + range(low, high),
                goal,
                goal.isEmpty()
                        ? "timed"
                        : Verdict.atLeast(target.factor(), low, high).toString(),
                String.join("; ", notes));
    }

    private String whyNone(Workload workload) {
        return results.failure(workload, Product.CDI_OUTBOX).isPresent() ? "failed" : NOT_RUN;
    }

    private String ours(Workload workload, String suffix) {
        return results.of(workload, suffix, Product.CDI_OUTBOX)
                .map(result -> range(result) + " " + result.unit())
                .orElse(results.failure(workload, Product.CDI_OUTBOX).isPresent() ? "FAILED" : "");
    }

    private static String name(Workload workload, String suffix) {
        return "`" + workload + suffix + "`";
    }

    private static String range(Result result) {
        return number(result.median()) + range(result.min(), result.max());
    }

    private static String range(double low, double high) {
        return number(low).equals(number(high)) ? "" : " (" + number(low) + " to " + number(high) + ")";
    }

    /** Whole numbers from 100 up, and three digits below. */
    static String number(double value) {
        return Math.abs(value) >= 100 || !Double.isFinite(value)
                ? String.format(Locale.ROOT, "%,.0f", value)
                : BigDecimal.valueOf(value)
                        .round(new MathContext(3))
                        .stripTrailingZeros()
                        .toPlainString();
    }

    private static String table(List<List<String>> rows) {
        int[] widths = IntStream.range(0, rows.get(0).size())
                .map(column -> rows.stream()
                        .mapToInt(row -> row.get(column).length())
                        .max()
                        .orElseThrow())
                .toArray();
        var lines = new ArrayList<>(rows);
        lines.add(1, IntStream.of(widths).mapToObj("-"::repeat).toList());
        var text = new StringBuilder();
        for (List<String> line : lines) {
            for (int column = 0; column < widths.length; column++) {
                text.append(String.format("| %-" + widths[column] + "s ", line.get(column)));
            }
            text.append("|\n");
        }
        return text.toString();
    }
}
