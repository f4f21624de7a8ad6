package io.cdioutbox.benchmarks;

import io.cdioutbox.benchmarks.Results.Result;
import java.util.Comparator;
import java.util.List;

/** Draws the main rates as SVG. It brings its own background, so that it reads the same on a light or a dark page. */
final class Chart {
    private static final List<String> PANELS = List.of(
            "drain-write",
            "drain-shared",
            "live-write",
            "live-shared",
            "drain-keyed",
            "drain-shared-keyed",
            "drain-batch",
            "drain-fifo",
            "drain",
            "live",
            "live-bulk");
    private static final int MARGIN = 24;
    private static final int PANEL_WIDTH = 440;
    private static final int LABEL_WIDTH = 140;
    private static final int BAR_WIDTH = 220;
    private static final int ROW_HEIGHT = 20;
    private static final String FRAME = """
            <svg xmlns="http://www.w3.org/2000/svg" width="%1$d" height="%2$d" viewBox="0 0 %1$d %2$d" role="img"
                 font-family="system-ui, -apple-system, 'Segoe UI', Helvetica, Arial, sans-serif" font-size="12">
            <title>Events a second for cdi-outbox and its peers</title>
            <style>
              .page { fill: #ffffff; stroke: #d1d9e0 } text { fill: #1f2328 } .soft { fill: #59636e }
              .strong { font-weight: 600 } rect.ours { fill: #0969da } rect.peer { fill: #9aa4af }
              line { stroke: #59636e }
              rect.bare { fill: none; stroke: #9aa4af; stroke-dasharray: 3 2 }
              @media (prefers-color-scheme: dark) {
                .page { fill: #0d1117; stroke: #3d444d } text { fill: #f0f6fc } .soft { fill: #9198a1 }
                rect.ours { fill: #4493f8 } rect.peer { fill: #656c76 } line { stroke: #d1d9e0 }
              }
            </style>
            <rect class="page" x="0.5" y="0.5" width="%3$d" height="%4$d" rx="6"/>
            <text x="24" y="32" font-size="16" class="strong">Events a second on one PostgreSQL, with handlers that use plain JDBC</text>
            <text x="24" y="51" class="soft">Each panel has its own scale. A bar is the median, and its line is the range. The dashed bar is a bare JDBC loop, not a product.</text>
            <text x="24" y="68" class="soft">† %6$s</text>
            %5$s</svg>
            """;

    private Chart() {}

    static String draw(Workloads workloads, Results results) {
        List<Workload> panels = PANELS.stream()
                .map(workloads::named)
                .filter(each -> !results.of(each).isEmpty())
                .toList();
        var body = new StringBuilder();
        int top = 103;
        for (int first = 0; first < panels.size(); first += 2) {
            int rows = 0;
            for (int column = 0; column < 2 && first + column < panels.size(); column++) {
                Workload workload = panels.get(first + column);
                body.append(panel(workload, results.of(workload), MARGIN + column * PANEL_WIDTH, top));
                rows = Math.max(rows, results.of(workload).size());
            }
            top += (rows + 2) * ROW_HEIGHT;
        }
        int width = 2 * PANEL_WIDTH + MARGIN;
        int height = top - 10;
        return FRAME.formatted(width, height, width - 1, height - 1, body, Report.UNLIKE);
    }

    private static String panel(Workload workload, List<Result> results, int left, int top) {
        List<Result> bars = results.stream()
                .sorted(Comparator.comparing((Result result) -> result.product() == Product.BARE)
                        .thenComparing(result -> -result.median()))
                .toList();
        double longest = bars.stream().mapToDouble(Result::max).max().orElseThrow();
        var svg = new StringBuilder("""
                <text x="%d" y="%d"><tspan class="strong" font-size="13">%s</tspan><tspan class="soft" dx="8">%s</tspan></text>
                """.formatted(left, top, workload, workload.description));
        int y = top;
        for (Result bar : bars) {
            y += ROW_HEIGHT;
            boolean ours = bar.product() == Product.CDI_OUTBOX;
            String style = ours ? "strong" : "soft";
            String kind = bar.product() == Product.BARE ? "bare" : "peer";
            long length = Math.max(1, Math.round(BAR_WIDTH * bar.median() / longest));
            int x = left + LABEL_WIDTH;
            long low = x + Math.round(BAR_WIDTH * bar.min() / longest);
            long high = x + Math.round(BAR_WIDTH * bar.max() / longest);
            svg.append("""
                    <text x="%d" y="%d" class="%s" text-anchor="end">%s</text>
                    <rect x="%d" y="%d" width="%d" height="13" rx="2" class="%s"/>
                    <line x1="%d" x2="%d" y1="%d.5" y2="%<d.5"/>
                    <text x="%d" y="%d" class="%s">%s</text>
                    """.formatted(
                            x - 8,
                            y,
                            style,
                            bar.system() + (workload.isUnlike(bar.product()) ? " †" : ""),
                            x,
                            y - 11,
                            length,
                            ours ? "ours" : kind,
                            low,
                            high,
                            y - 5,
                            high + 6,
                            y,
                            style,
                            Report.number(bar.median())));
        }
        return svg.toString();
    }
}
