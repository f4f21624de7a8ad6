package io.cdioutbox.benchmarks;

import io.cdioutbox.benchmarks.trial.Figure;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;

/** The rates that {@code ThroughputCheck} of the servers' tests left in each application server's log. */
record ServerLogs(Path runDirectory) {

    Path of(String server) {
        return runDirectory.resolve(server).resolve("console.log");
    }

    /** Empty unless the check was the last thing that the server ran, and ran to its end. */
    List<Figure> read(String server, Workload workload, Product product) throws IOException {
        String log = Files.exists(of(server)) ? Files.readString(of(server), StandardCharsets.ISO_8859_1) : "";
        String name = workload.name.substring(server.length() + 1);
        return Pattern.compile("Rate of " + name + " for " + product + ": (\\d+) events/s")
                .matcher(log.contains("Rates are complete") ? log : "")
                .results()
                .map(match -> new Figure("", Figure.RATE, Double.parseDouble(match.group(1)), null))
                .toList();
    }
}
