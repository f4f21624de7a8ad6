package io.cdioutbox.internal.runtime;

import io.cdioutbox.internal.handler.Handler;
import io.cdioutbox.internal.relay.RelayListener;
import io.cdioutbox.internal.store.Row;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Counts this node's deliveries and failed attempts in each queue of one store. Any thread may call it. */
public final class QueueCounters implements RelayListener {
    private final Map<String, Long> deliveries = new ConcurrentHashMap<>();
    private final Map<String, Long> failures = new ConcurrentHashMap<>();

    @Override
    public void dispatched(String queue, int count) {
        deliveries.merge(queue, (long) count, Long::sum);
    }

    @Override
    public void failed(Handler handler, Row row, Throwable cause, boolean last) {
        failures.merge(handler.queue(), 1L, Long::sum);
    }

    public long deliveriesIn(String queue) {
        return deliveries.getOrDefault(queue, 0L);
    }

    public long failuresIn(String queue) {
        return failures.getOrDefault(queue, 0L);
    }
}
