package io.cdioutbox.brokers;

import io.cdioutbox.DeliveryFailed;
import io.cdioutbox.QueueDispatched;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;

/** What the outbox reports of its deliveries, read without a query. */
@Singleton
class Progress {
    final AtomicLong delivered = new AtomicLong();
    final Queue<Throwable> failures = new ConcurrentLinkedQueue<>();

    void count(@Observes QueueDispatched run) {
        delivered.addAndGet(run.count());
    }

    void note(@Observes DeliveryFailed failure) {
        failures.add(failure.cause());
    }
}
