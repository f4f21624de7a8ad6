package io.cdioutbox.benchmarks.peers;

import io.cdioutbox.benchmarks.trial.Contender;
import io.cdioutbox.benchmarks.trial.Order;
import io.cdioutbox.benchmarks.trial.Trial;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.Executor;
import javax.sql.DataSource;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.jdbc.datasource.DataSourceUtils;
import org.springframework.modulith.events.ApplicationModuleListener;
import org.springframework.modulith.events.IncompleteEventPublications;
import org.springframework.scheduling.annotation.Async;
import org.springframework.transaction.event.TransactionalEventListener;

/** Spring Modulith's event publication registry on JDBC. */
public final class Modulith implements Contender {
    static final String AUTO_CONFIGURATIONS = String.join(
            ",",
            "org.springframework.modulith.events.config.EventPublicationAutoConfiguration",
            "org.springframework.modulith.events.config.EventExternalizationAutoConfiguration",
            "org.springframework.modulith.events.jdbc.JdbcEventPublicationAutoConfiguration");

    private final Trial trial;
    private final Pool pool;
    private final Workers workers = new Workers();
    private final ConfigurableApplicationContext application;

    public Modulith(Trial trial) throws SQLException {
        this.trial = trial;
        pool = new Pool(trial);
        application = Boot.start(
                pool,
                beans -> {
                    beans.registerBean("taskExecutor", Executor.class, () -> workers);
                    if (trial.load().writes()) {
                        beans.registerBean(Writing.class, () -> new Writing(trial, pool));
                    } else {
                        beans.registerBean(Calling.class, () -> new Calling(trial));
                    }
                },
                "spring.modulith.events.completion-mode=delete",
                "spring.modulith.events.externalization.enabled=false",
                "namastack.outbox.enabled=false");
    }

    @Override
    public void commit(Business business, List<Order> events) {
        pool.commit(business, () -> events.forEach(application::publishEvent));
    }

    @Override
    public void pause() {
        workers.paused = true;
    }

    /** Does what Modulith does after a restart. */
    @Override
    public void resume() {
        workers.paused = false;
        application.getBean(IncompleteEventPublications.class).resubmitIncompletePublications(publication -> true);
    }

    @Override
    public boolean isDone() throws SQLException {
        return trial.isEmpty("event_publication");
    }

    @Override
    public void close() {
        workers.stop();
        application.close();
    }

    static class Writing {
        private final Trial trial;
        private final DataSource pool;

        Writing(Trial trial, DataSource pool) {
            this.trial = trial;
            this.pool = pool;
        }

        @ApplicationModuleListener
        public void ship(Order order) {
            trial.handle(List.of(order), DataSourceUtils.getConnection(pool));
        }
    }

    /** As {@link Writing}, less the transaction that it does not need. */
    static class Calling {
        private final Trial trial;

        Calling(Trial trial) {
            this.trial = trial;
        }

        @Async
        @TransactionalEventListener
        public void ship(Order order) {
            trial.handle(order);
        }
    }
}
