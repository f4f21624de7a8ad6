package io.cdioutbox.faults.run;

import io.cdioutbox.StoreId;
import io.cdioutbox.faults.Program;
import io.cdioutbox.faults.Sql;
import io.cdioutbox.internal.platform.Platform;
import io.cdioutbox.testing.Application;
import io.cdioutbox.testing.OutboxNode;
import jakarta.enterprise.event.Event;
import jakarta.enterprise.inject.spi.BeanManager;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.locks.LockSupport;
import javax.sql.DataSource;

/** A node of the fault run. It fires as well as handles, so that faults strike both. */
public final class BusyNode implements Program {
    static final Duration LEASE = Duration.ofSeconds(2);
    static final String BILLING = "billing";

    private static final Duration REST = Duration.ofMillis(100);

    private final Random random = new Random(Long.getLong("seed"));

    @Override
    public Application application() {
        return Application.of(Handlers.class)
                .store(
                        BILLING,
                        System.getProperty("billing.url"),
                        System.getProperty("billing.user"),
                        System.getProperty("billing.password"))
                .wrapDataSource(StoreId.named(BILLING), Ambush::onCrossings)
                .poolSize(12)
                .setting("outbox.lease-duration", LEASE.toString())
                .setting("outbox.retry.initial-delay", "20ms")
                .setting("outbox.retry.max-delay", "200ms");
    }

    @Override
    public void started(OutboxNode node) {
        var books = new Books(Sql.on(node.bean(DataSource.class)));
        var producer = new Thread(() -> {
            while (true) {
                if (!tryToFire(node, books)) {
                    LockSupport.parkNanos(REST.toNanos());
                }
            }
        });
        producer.setDaemon(true);
        producer.start();
    }

    private boolean tryToFire(OutboxNode node, Books books) {
        try {
            List<Integer> open = books.openStreams();
            if (!open.isEmpty()) {
                node.transaction(() -> fire(node, books, open.get(random.nextInt(open.size()))));
            }
            return !open.isEmpty();
        } catch (RuntimeException e) {
            // Whether it committed is not known here. The books know.
            System.err.println("A producer's transaction failed: " + e);
            return false;
        }
    }

    private void fire(OutboxNode node, Books books, int stream) {
        Route route = Books.routeOf(stream);
        int most = random.nextInt(4) == 0 ? 1 : 1 + random.nextInt(route.mostPerTransaction());
        Books.Firing firing = books.take(stream, most, random.nextLong());
        Event<Entry> event = node.bean(BeanManager.class).getEvent().select(Entry.class, new To.Literal(route));
        for (int i = 0; i < firing.size(); i++) {
            event.fire(firing.entry(i));
        }
        if (random.nextInt(10) == 0) {
            node.bean(Platform.class).transactionRegistry().setRollbackOnly();
        }
    }
}
