package io.cdioutbox.internal.relay.schedule;

import static java.util.concurrent.TimeUnit.MICROSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class HintedReadsTest {
    private final HintedReads reads = new HintedReads(0);
    private long now;

    @Test
    void pausesWhenCommitsComeFasterThanReads() {
        commit(100, 200);

        assertThat(pausesAfterReadWith(1, false)).isTrue();
        assertThat(reads.mayBegin(now)).isFalse();
        reads.endLinger();
        assertThat(reads.mayBegin(now)).isTrue();
    }

    @Test
    void doesNotPauseForAFewCommitsThatCoincide() {
        commit(100, 2500);

        assertThat(pausesAfterReadWith(5, false)).isFalse();
    }

    @Test
    void doesNotPauseAChainOfEventsOrABacklog() {
        commit(100, 200);

        assertThat(pausesAfterReadWith(0, false)).isFalse();
        assertThat(pausesAfterReadWith(5, true)).isFalse();
    }

    @Test
    void aReadThatHangsHoldsUpNoOtherQueueForLong() {
        reads.begin(now);

        assertThat(reads.mayBegin(now + 1)).isFalse();
        assertThat(reads.mayBegin(now + SECONDS.toNanos(1))).isTrue();
    }

    private boolean pausesAfterReadWith(int commits, boolean leftRowsBehind) {
        long begunAt = now;
        reads.begin(begunAt);
        commit(commits, 10);
        reads.end(begunAt, leftRowsBehind);
        return reads.beginLinger();
    }

    private void commit(int count, long gapInMicros) {
        for (int i = 0; i < count; i++) {
            now += MICROSECONDS.toNanos(gapInMicros);
            reads.hinted(now);
        }
    }
}
