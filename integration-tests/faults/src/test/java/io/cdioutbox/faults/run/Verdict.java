package io.cdioutbox.faults.run;

import io.cdioutbox.Ordering;
import io.cdioutbox.faults.run.Books.Firing;
import io.cdioutbox.faults.run.Books.Write;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * What the application's own tables say of the promises. It takes nothing on the outbox's word.
 *
 * @param events those of committed transactions
 * @param deliveries those that the events called for, to second handlers and of follow-ups too
 * @param repeats further calls of handlers that are not transactional, which are allowed
 */
record Verdict(long events, long deliveries, long repeats, List<Breach> breaches) {
    enum Kind {
        LOST,
        WRITTEN_TWICE,
        NEVER_COMMITTED,
        OUT_OF_ORDER
    }

    record Breach(Kind kind, Write write) {}

    private record Lane(Route handler, Object key) {}

    /**
     * The lost firings and writes were committed, and then undone by a failover. A call outside a transaction may have
     * been under way for such an event, and it may have crossed to the second database.
     * A write that is made up for has had its place in the order already.
     */
    static Verdict of(List<Firing> firings, List<Write> writes, List<Firing> lostFirings, List<Write> lostWrites) {
        Set<Write> onceDue = expectedOf(lostFirings).keySet();
        Set<Write> onceWritten = new HashSet<>(lostWrites);
        Map<Write, Boolean> written = expectedOf(firings);
        var latest = new HashMap<Lane, Integer>();
        var breaches = new ArrayList<Breach>();
        long repeats = 0;
        for (Write write : writes) {
            Boolean before = written.replace(write, true);
            if (before == null) {
                boolean allowed = write.handler().crosses()
                        ? onceDue.remove(write)
                        : !write.handler().transactional && onceDue.contains(write);
                if (!allowed) {
                    breaches.add(new Breach(Kind.NEVER_COMMITTED, write));
                }
            } else if (before && write.handler().transactional) {
                breaches.add(new Breach(Kind.WRITTEN_TWICE, write));
            } else if (before) {
                repeats++;
            } else if (write.handler().ordering != Ordering.NONE
                    && latest.merge(laneOf(write), write.position(), Math::max) > write.position()
                    && !onceWritten.contains(write)) {
                breaches.add(new Breach(Kind.OUT_OF_ORDER, write));
            }
        }
        written.forEach((write, done) -> {
            if (!done) {
                breaches.add(new Breach(Kind.LOST, write));
            }
        });
        return new Verdict(firings.stream().mapToLong(Firing::size).sum(), written.size(), repeats, breaches);
    }

    private static Map<Write, Boolean> expectedOf(List<Firing> firings) {
        var expected = new HashMap<Write, Boolean>();
        for (Firing firing : firings) {
            for (int i = 0; i < firing.size(); i++) {
                Entry entry = firing.entry(i);
                for (Route handler : Books.routeOf(entry.stream()).recipientsOf(entry)) {
                    expected.put(new Write(handler, entry.stream(), entry.position(), entry.origin()), false);
                }
            }
        }
        return expected;
    }

    /** Streams that share a FIFO queue are fired side by side, so the promised order is that within each. */
    private static Lane laneOf(Write write) {
        Route handler = write.handler();
        return new Lane(
                handler,
                handler.ordering == Ordering.FIFO
                        ? write.stream()
                        : write.entry().key());
    }

    String describe() {
        var text = new StringBuilder("%,d events committed, %,d deliveries due, %,d calls repeated outside transactions"
                .formatted(events, deliveries, repeats));
        for (Kind kind : Kind.values()) {
            List<Write> found = breaches.stream()
                    .filter(breach -> breach.kind() == kind)
                    .map(Breach::write)
                    .toList();
            text.append("%n%-15s %d".formatted(kind, found.size()));
            found.stream().limit(5).forEach(write -> text.append("%n    %s".formatted(write)));
        }
        return text.toString();
    }
}
