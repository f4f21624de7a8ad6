package io.cdioutbox.benchmarks.peers;

import io.cdioutbox.benchmarks.trial.Contender;
import io.cdioutbox.benchmarks.trial.Order;
import io.cdioutbox.benchmarks.trial.Trial;
import io.namastack.outbox.Outbox;
import io.namastack.outbox.OutboxProcessingScheduler;
import io.namastack.outbox.annotation.OutboxHandler;
import io.namastack.outbox.partition.PartitionCoordinator;
import java.sql.SQLException;
import java.util.List;
import javax.sql.DataSource;
import org.springframework.context.ConfigurableApplicationContext;

/** Namastack Outbox on its JDBC store. It reads once for each key, so events have 1,000 keys even where they need none. */
public final class Namastack implements Contender {
    private final Trial trial;
    private final Pool pool;
    private final ConfigurableApplicationContext application;
    private final Outbox outbox;

    public Namastack(Trial trial) throws Exception {
        this.trial = trial;
        pool = new Pool(trial);
        application = Boot.start(
                pool,
                beans -> beans.registerBean(Shipping.class, () -> new Shipping(trial, pool)),
                "namastack.outbox.polling.batch-size=1000",
                "namastack.outbox.polling.fixed.interval=25ms",
                "namastack.outbox.processing.executor-core-pool-size=" + WORKERS,
                "namastack.outbox.processing.executor-max-pool-size=" + WORKERS,
                "namastack.outbox.processing.delete-completed-records=true",
                "namastack.outbox.processing.stop-on-first-failure="
                        + trial.load().ordered(),
                "namastack.outbox.multicaster.enabled=false",
                "spring.autoconfigure.exclude=" + Modulith.AUTO_CONFIGURATIONS);
        outbox = application.getBean(Outbox.class);
        PartitionCoordinator partitions = application.getBean(PartitionCoordinator.class);
        Trial.await(
                "partitions", () -> !partitions.getAssignedPartitionNumbers().isEmpty());
    }

    @Override
    public void commit(Business business, List<Order> events) {
        pool.commit(business, () -> {
            for (Order order : events) {
                outbox.schedule(order, String.valueOf(order.customer()));
            }
        });
    }

    @Override
    public void pause() {
        application.getBean(OutboxProcessingScheduler.class).stop();
    }

    @Override
    public void resume() {
        application.getBean(OutboxProcessingScheduler.class).start();
    }

    @Override
    public boolean isDone() throws SQLException {
        return trial.isEmpty("outbox_record");
    }

    @Override
    public void close() {
        application.close();
    }

    /** The handler. */
    public record Shipping(Trial trial, DataSource pool) {
        @OutboxHandler
        public void ship(Order order) {
            if (trial.load().writes()) {
                trial.handle(List.of(order), pool);
            } else {
                trial.handle(order);
            }
        }
    }
}
