package io.cdioutbox.benchmarks.peers;

import com.github.kagkarlsson.scheduler.Scheduler;
import com.github.kagkarlsson.scheduler.SchedulerBuilder;
import com.github.kagkarlsson.scheduler.SchedulerClient;
import com.github.kagkarlsson.scheduler.serializer.Serializer;
import com.github.kagkarlsson.scheduler.task.Task;
import com.github.kagkarlsson.scheduler.task.TaskInstance;
import com.github.kagkarlsson.scheduler.task.helper.Tasks;
import io.cdioutbox.benchmarks.trial.Contender;
import io.cdioutbox.benchmarks.trial.Load;
import io.cdioutbox.benchmarks.trial.Order;
import io.cdioutbox.benchmarks.trial.Trial;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import javax.sql.DataSource;
import org.springframework.jdbc.datasource.TransactionAwareDataSourceProxy;
import tools.jackson.databind.json.JsonMapper;

/** db-scheduler, with a task for each event. */
public final class DbScheduler implements Contender {
    // Its documented table, less the index for priorities, which are off.
    private static final String TABLE = """
            CREATE TABLE scheduled_tasks (
              task_name text NOT NULL, task_instance text NOT NULL, task_data bytea,
              execution_time timestamptz NOT NULL, picked boolean NOT NULL, picked_by text,
              last_success timestamptz, last_failure timestamptz, consecutive_failures int,
              last_heartbeat timestamptz, version bigint NOT NULL, priority smallint,
              PRIMARY KEY (task_name, task_instance));
            CREATE INDEX ON scheduled_tasks (execution_time);
            CREATE INDEX ON scheduled_tasks (last_heartbeat)""";
    private static final String MYSQL_TABLE = """
            CREATE TABLE scheduled_tasks (
              task_name varchar(100) NOT NULL, task_instance varchar(100) NOT NULL, task_data blob,
              execution_time datetime(6) NOT NULL, picked boolean NOT NULL, picked_by varchar(50),
              last_success datetime(6), last_failure datetime(6), consecutive_failures int,
              last_heartbeat datetime(6), version bigint NOT NULL, priority smallint,
              PRIMARY KEY (task_name, task_instance), INDEX (execution_time), INDEX (last_heartbeat))""";

    private final Trial trial;
    private final Pool pool;
    private final Task<Order> task;
    private final Scheduler scheduler;
    private final SchedulerClient client;
    private final boolean wakesOnCommit;

    /** With {@code atomic}, a task's write and its removal share a transaction. Otherwise each commits by itself. */
    public DbScheduler(Trial trial, boolean atomic) throws SQLException {
        this.trial = trial;
        boolean postgres = trial.load().onPostgres();
        trial.execute(postgres ? TABLE : MYSQL_TABLE);
        // Otherwise a fetch would lock the gaps in which producers insert.
        pool = new Pool(trial, postgres ? null : "SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED");
        DataSource transactional = new TransactionAwareDataSourceProxy(pool);
        task = atomic ? atomicTask() : plainTask();
        // A fetch for each commit gives the least latency, and fetches that gather a few events the most throughput.
        wakesOnCommit = trial.load().latency();
        SchedulerBuilder builder = Scheduler.create(atomic ? transactional : pool, task)
                .threads(WORKERS)
                .pollingInterval(Duration.ofMillis(wakesOnCommit ? 1000 : 10))
                .serializer(new Json());
        // It cannot lock as it fetches on MariaDB.
        boolean locksAsItFetches = trial.load().database() != Load.Database.MARIADB;
        scheduler = (locksAsItFetches ? builder.pollUsingLockAndFetch(4, 20) : builder.pollUsingFetch(4, 20)).build();
        client = SchedulerClient.Builder.create(transactional, task)
                .serializer(new Json())
                .build();
        scheduler.start();
    }

    private Task<Order> plainTask() {
        return Tasks.oneTime("order", Order.class).execute((instance, context) -> {
            if (trial.load().writes()) {
                trial.handle(List.of(instance.getData()), pool);
            } else {
                trial.handle(instance.getData());
            }
        });
    }

    private Task<Order> atomicTask() {
        return Tasks.custom("order", Order.class)
                .execute((instance, context) -> (complete, operations) -> pool.commit(
                        connection -> trial.handle(List.of(instance.getData()), connection), operations::remove));
    }

    @Override
    public void commit(Business business, List<Order> events) {
        List<TaskInstance<?>> instances = events.stream()
                .<TaskInstance<?>>map(order -> task.instance(String.valueOf(order.number()), order))
                .toList();
        pool.commit(business, () -> client.scheduleBatch(instances, Instant.now()));
        if (wakesOnCommit) {
            scheduler.triggerCheckForDueExecutions();
        }
    }

    @Override
    public void pause() throws InterruptedException {
        scheduler.pause();
        // It does not wait for a fetch that is under way.
        Thread.sleep(50);
    }

    @Override
    public void resume() {
        scheduler.resume();
        scheduler.triggerCheckForDueExecutions();
    }

    @Override
    public boolean isDone() throws SQLException {
        return trial.isEmpty("scheduled_tasks");
    }

    @Override
    public void close() {
        scheduler.stop();
        pool.close();
    }

    private static final class Json implements Serializer {
        @Override
        public byte[] serialize(Object data) {
            return JsonMapper.shared().writeValueAsBytes(data);
        }

        @Override
        public <T> T deserialize(Class<T> type, byte[] json) {
            return JsonMapper.shared().readValue(json, type);
        }
    }
}
