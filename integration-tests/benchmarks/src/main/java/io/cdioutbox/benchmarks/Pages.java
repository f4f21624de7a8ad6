package io.cdioutbox.benchmarks;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Writes the chart and the tables into the project's documentation. */
record Pages(Path root, Workloads workloads, Results results) {
    private static final Pattern BLOCK = Pattern.compile("(?s)(<!-- (figures|ratios): (.*?) -->).*?(<!-- end -->)");

    void update() throws IOException {
        Files.writeString(root.resolve("docs/performance.svg"), Chart.draw(workloads, results));
        for (String name : List.of("README.md", "docs/performance.md")) {
            Path page = root.resolve(name);
            Files.writeString(
                    page,
                    BLOCK.matcher(Files.readString(page))
                            .replaceAll(block -> Matcher.quoteReplacement(block.group(1) + "\n\n"
                                    + table(block.group(2), block.group(3)) + "\n" + block.group(4))));
        }
    }

    private String table(String kind, String names) {
        List<Workload> shown = workloads.select(List.of(names.split(", *", -1)));
        var report = new Report(results);
        return kind.equals("figures") ? report.figures(shown) : report.ratios(shown);
    }
}
