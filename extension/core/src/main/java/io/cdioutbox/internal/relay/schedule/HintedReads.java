package io.cdioutbox.internal.relay.schedule;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

/**
 * Paces the small reads that follow commits: those of all queues of a store if one statement can serve them, and
 * otherwise those of one queue. They run one at a time. When commits come faster than reads, a short pause lets one
 * read serve many of them. Guarded by the scheduler's lock.
 */
final class HintedReads {
    static final long LINGER = MILLISECONDS.toNanos(2);

    /** About this many commits make up the mean, so that a few which coincide cause no pause. */
    private static final int COMMITS_IN_MEAN = 16;

    private final StatementLimit running = new StatementLimit(1);
    private long hintedAt;
    private long meanGap = LINGER;
    private boolean lingerWanted;
    private boolean lingering;

    HintedReads(long now) {
        hintedAt = now;
    }

    /** All hints of one commit come with the same time. */
    void hinted(long now) {
        if (now != hintedAt) {
            meanGap += (Math.min(now - hintedAt, 2 * LINGER) - meanGap) / COMMITS_IN_MEAN;
            hintedAt = now;
        }
    }

    boolean mayBegin(long now) {
        return !lingering && running.hasRoom(now);
    }

    void begin(long now) {
        running.begin(now);
    }

    void end(long begunAt, boolean leftRowsBehind) {
        running.end(begunAt);
        lingerWanted = !leftRowsBehind && hintedAt - begunAt > 0 && meanGap < LINGER / 2;
    }

    boolean beginLinger() {
        boolean begins = lingerWanted && !lingering;
        lingering |= begins;
        lingerWanted = false;
        return begins;
    }

    void endLinger() {
        lingering = false;
    }
}
