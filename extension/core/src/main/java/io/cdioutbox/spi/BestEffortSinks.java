package io.cdioutbox.spi;

import static java.lang.System.Logger.Level.WARNING;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** Writes to several sinks, and succeeds if at least one of them does. */
final class BestEffortSinks implements ArchiveSink {
    private static final System.Logger LOG = System.getLogger(BestEffortSinks.class.getName());

    private final List<ArchiveSink> sinks = new ArrayList<>();

    BestEffortSinks(ArchiveSink first, ArchiveSink... others) {
        sinks.add(first);
        sinks.addAll(List.of(others));
    }

    @Override
    public void write(ArchiveBatch batch) throws IOException {
        var failures = new ArrayList<Exception>();
        var missed = new ArrayList<String>();
        for (int i = 0; i < sinks.size(); i++) {
            try {
                sinks.get(i).write(batch);
            } catch (IOException | RuntimeException e) {
                failures.add(e);
                missed.add("sink " + (i + 1) + " threw " + e.getClass().getName());
            }
        }
        if (failures.size() == sinks.size()) {
            var none = new IOException("No sink took the batch " + batch + ": " + missed, failures.get(0));
            failures.stream().skip(1).forEach(none::addSuppressed);
            throw none;
        }
        if (!failures.isEmpty()) {
            // Only this line shows which batches to copy from the other sinks.
            LOG.log(WARNING, "The batch " + batch + " is archived, but not everywhere: " + missed, failures.get(0));
        }
    }
}
