package io.cdioutbox.benchmarks.trial;

import com.sun.management.OperatingSystemMXBean;
import java.lang.management.ManagementFactory;

/** Times one measurement from the moment that it is made, and sees where the machine's CPU time goes meanwhile. */
public final class Stopwatch {
    private static final OperatingSystemMXBean SYSTEM =
            ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class);

    private final long cpuBefore = SYSTEM.getProcessCpuTime();
    private final long compiledBefore = Jit.millis();
    private final long start;

    public Stopwatch() {
        SYSTEM.getCpuLoad(); // The next call gives the load since this one.
        start = System.nanoTime();
    }

    public long nanos() {
        return System.nanoTime() - start;
    }

    /** The rate of the events that were dealt with so far. */
    public Figure rate(long events) {
        return rate(events, nanos());
    }

    /** The rate of events that were dealt with a moment ago, when {@link #nanos} gave {@code elapsed}. */
    Figure rate(long events, long elapsed) {
        double microsPerEvent = SYSTEM.getAvailableProcessors() * elapsed / 1e3 / events;
        double busy = SYSTEM.getCpuLoad() * microsPerEvent;
        double jvm = (SYSTEM.getProcessCpuTime() - cpuBefore) / 1e3 / events;
        var cost = new Figure.Cost(jvm, Math.max(0, busy - jvm), microsPerEvent - busy, compiledBefore);
        return new Figure("", Figure.RATE, events * 1e9 / elapsed, cost);
    }
}
