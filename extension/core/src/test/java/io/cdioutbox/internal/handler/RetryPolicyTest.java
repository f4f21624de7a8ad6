package io.cdioutbox.internal.handler;

import static org.assertj.core.api.Assertions.assertThat;

import io.cdioutbox.internal.store.Lanes;
import java.time.Duration;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class RetryPolicyTest {
    private final RetryPolicy policy =
            new RetryPolicy(RetryPolicy.ENDLESS, 100, Duration.ofSeconds(1), Duration.ofMinutes(10));
    private final Random random = new Random(3);

    @Test
    void delaysDoubleUpToTheLongest() {
        assertThat(policy.delayMillis(1, random)).isBetween(900L, 1000L);
        assertThat(policy.delayMillis(4, random)).isBetween(7200L, 8000L);
        assertThat(policy.delayMillis(Integer.MAX_VALUE, random)).isBetween(540_000L, 600_000L);
    }

    @Test
    void aHundredAttemptsTakeAboutFifteenHours() {
        long millis = IntStream.range(1, 100)
                .mapToLong(attempt -> policy.delayMillis(attempt, random))
                .sum();

        assertThat(Duration.ofMillis(millis)).isBetween(Duration.ofHours(14), Duration.ofHours(16));
    }

    @Test
    void theLimitHoldsOutsideLanesOnly() {
        assertThat(policy.isLast(99, Lanes.UNORDERED)).isFalse();
        assertThat(policy.isLast(100, Lanes.UNORDERED)).isTrue();
        assertThat(policy.isLast(1_000_000, Lanes.FIFO)).isFalse();
    }
}
