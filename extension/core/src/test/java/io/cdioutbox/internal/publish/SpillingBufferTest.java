package io.cdioutbox.internal.publish;

import static org.assertj.core.api.Assertions.assertThat;

import io.cdioutbox.internal.store.Body;
import io.cdioutbox.internal.store.Envelope;
import io.cdioutbox.internal.store.EventWriter.Claim;
import io.cdioutbox.internal.store.NewRow;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Test;

class SpillingBufferTest {
    private static final int ROWS = 40_000;

    private final SpillingBuffer buffer = new SpillingBuffer();

    @Test
    void givesBackEveryRowExactlyInOrderAndInParts() {
        for (int use = 0; use < 2; use++) {
            IntStream.range(0, ROWS).mapToObj(SpillingBufferTest::entry).forEach(buffer::add);

            var drained = new ArrayList<SpillingBuffer.Entry>();
            buffer.drain(part -> {
                assertThat(part.size()).isLessThan(ROWS / 2);
                drained.addAll(part);
            });

            assertThat(drained.size()).isEqualTo(ROWS);
            IntStream.range(0, ROWS).forEach(n -> assertThat(drained.get(n)).isEqualTo(entry(n)));
            assertThat(buffer.isEmpty()).isTrue();
        }
    }

    @Test
    void keepsOnlyTheNewestRowsInMemory() {
        WeakReference<?> first = addFirst();
        IntStream.range(1, ROWS).mapToObj(SpillingBufferTest::entry).forEach(buffer::add);

        Awaitility.await().atMost(Duration.ofMinutes(1)).until(() -> {
            System.gc();
            return first.get() == null;
        });
        buffer.close();
    }

    private WeakReference<?> addFirst() {
        SpillingBuffer.Entry entry = entry(0);
        buffer.add(entry);
        return new WeakReference<>(entry);
    }

    private static SpillingBuffer.Entry entry(int n) {
        boolean plain = n % 2 == 0;
        Instant occurredAt = plain ? null : Instant.ofEpochSecond(n, n);
        var envelope = new Envelope("id" + n, "queue", "handler", n, "Type", 1, n, occurredAt, "c=" + n, "");
        var row = new NewRow(envelope, new Body(plain ? null : "\0\ud800", "\u6771" + n), n);
        return new SpillingBuffer.Entry(row, plain ? null : new Claim(List.of("Type", "Former"), "e" + n, n));
    }
}
