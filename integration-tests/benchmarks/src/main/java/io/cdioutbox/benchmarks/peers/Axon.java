package io.cdioutbox.benchmarks.peers;

import io.cdioutbox.benchmarks.trial.Contender;
import io.cdioutbox.benchmarks.trial.Load;
import io.cdioutbox.benchmarks.trial.Order;
import io.cdioutbox.benchmarks.trial.Trial;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import javax.sql.DataSource;
import org.axonframework.common.transaction.Transaction;
import org.axonframework.eventhandling.EventMessage;
import org.axonframework.eventhandling.EventMessageHandler;
import org.axonframework.eventhandling.GenericEventMessage;
import org.axonframework.eventhandling.PropagatingErrorHandler;
import org.axonframework.eventhandling.SimpleEventHandlerInvoker;
import org.axonframework.eventhandling.pooled.PooledStreamingEventProcessor;
import org.axonframework.eventhandling.tokenstore.jdbc.JdbcTokenStore;
import org.axonframework.eventhandling.tokenstore.jdbc.PostgresTokenTableFactory;
import org.axonframework.eventsourcing.eventstore.EmbeddedEventStore;
import org.axonframework.eventsourcing.eventstore.jdbc.JdbcEventStorageEngine;
import org.axonframework.eventsourcing.eventstore.jdbc.PostgresEventTableFactory;
import org.axonframework.messaging.unitofwork.CurrentUnitOfWork;
import org.axonframework.messaging.unitofwork.UnitOfWork;
import org.axonframework.serialization.Serializer;
import org.axonframework.serialization.jackson3.Jackson3Serializer;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.jdbc.datasource.TransactionAwareDataSourceProxy;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.TransactionStatus;

/** Axon Framework's JDBC event store, read by a pooled streaming processor. Its handler always writes. */
public final class Axon implements Contender {
    private static final int EVENTS_PER_READ = 1000;
    private static final int SEGMENTS = Integer.parseInt(System.getProperty("axon.segments", "16"));
    private static final int FIRED_FOR_A_BACKLOG = 1000;
    private static final String COPY = """
            INSERT INTO DomainEventEntry (aggregateIdentifier, sequenceNumber, eventIdentifier, metaData, payload,
                payloadType, timeStamp)
            SELECT copy, 0, copy, metaData, convert_to(regexp_replace(json, '"number":\\d+', '"number":' || n), 'UTF8'),
                payloadType, timeStamp
            FROM generate_series(%1$d, %2$d - 1) n, LATERAL (
                SELECT *, md5(n::text)::uuid AS copy, convert_from(payload, 'UTF8') AS json
                FROM DomainEventEntry WHERE globalIndex = n %% %1$d + 1 LIMIT 1) original""";

    private final Trial trial;
    private final Pool pool;
    private final DataSource transactional;
    private final DataSourceTransactionManager transactions;
    private final ScheduledExecutorService coordinator = new ShortWaits();
    private final ScheduledExecutorService workers = Executors.newScheduledThreadPool(WORKERS);
    private final EmbeddedEventStore store;
    private final PooledStreamingEventProcessor processor;

    public Axon(Trial trial) throws Exception {
        this.trial = trial;
        pool = new Pool(trial);
        transactional = new TransactionAwareDataSourceProxy(pool);
        transactions = new DataSourceTransactionManager(pool);
        Serializer json = Jackson3Serializer.builder().build();
        JdbcEventStorageEngine engine = JdbcEventStorageEngine.builder()
                .connectionProvider(transactional::getConnection)
                .transactionManager(this::begin)
                .eventSerializer(json)
                .snapshotSerializer(json)
                .batchSize(EVENTS_PER_READ)
                .build();
        engine.createSchema(PostgresEventTableFactory.INSTANCE);
        JdbcTokenStore tokens = JdbcTokenStore.builder()
                .connectionProvider(transactional::getConnection)
                .serializer(json)
                .build();
        tokens.createSchema(PostgresTokenTableFactory.INSTANCE);
        store = EmbeddedEventStore.builder().storageEngine(engine).build();
        Load load = trial.load();
        // A segment with no events of its own would still read past all the others, and store its token.
        int segments = load.ordered() ? Math.min(SEGMENTS, load.keys()) : SEGMENTS;
        processor = PooledStreamingEventProcessor.builder()
                .name("shipping")
                .eventHandlerInvoker(SimpleEventHandlerInvoker.builder()
                        .eventHandlers(List.<EventMessageHandler>of(this::ship))
                        .sequencingPolicy(event ->
                                load.ordered() ? ((Order) event.getPayload()).customer() : event.getIdentifier())
                        .listenerInvocationErrorHandler(PropagatingErrorHandler.instance())
                        .build())
                .messageSource(store)
                .tokenStore(tokens)
                .transactionManager(this::begin)
                .coordinatorExecutor(coordinator)
                .workerExecutor(workers)
                .initialSegmentCount(segments)
                .initialToken(source -> source.createTailToken())
                .batchSize(load.work() == Load.Work.WRITE_BATCH ? BATCH_SIZE : load.sharing())
                .build();
        processor.start();
        Trial.await("the segments", () -> processor.processingStatus().size() == segments);
    }

    /**
     * The coordinator waits 100 ms if a segment's buffer is full, and 500 ms if there is no event. No setting changes
     * that, and it would limit the rate. So these waits are cut to the interval at which db-scheduler polls.
     */
    private static final class ShortWaits extends ScheduledThreadPoolExecutor {
        ShortWaits() {
            super(1);
        }

        @Override
        public ScheduledFuture<?> schedule(Runnable task, long delay, TimeUnit unit) {
            long millis = unit.toMillis(delay);
            return super.schedule(task, millis <= 500 ? Math.min(millis, 10) : millis, TimeUnit.MILLISECONDS);
        }
    }

    private Transaction begin() {
        TransactionStatus status = transactions.getTransaction(TransactionDefinition.withDefaults());
        return new Transaction() {
            @Override
            public void commit() {
                transactions.commit(status);
            }

            @Override
            public void rollback() {
                transactions.rollback(status);
            }
        };
    }

    /** A batch handler gathers its events in the unit of work, and writes them just before that commits. */
    private Object ship(EventMessage<?> event) {
        Order order = (Order) event.getPayload();
        if (trial.load().work() == Load.Work.WRITE_BATCH) {
            UnitOfWork<?> work = CurrentUnitOfWork.get();
            List<Order> batch = work.getOrComputeResource("orders", key -> {
                var orders = new ArrayList<Order>();
                // The unit of work calls this once for each of its events.
                work.onPrepareCommit(unused -> {
                    if (!orders.isEmpty()) {
                        trial.handle(orders, transactional);
                        orders.clear();
                    }
                });
                return orders;
            });
            batch.add(order);
        } else {
            trial.handle(List.of(order), transactional);
        }
        return true;
    }

    @Override
    public void commit(Business business, List<Order> events) {
        pool.commit(
                business,
                () -> store.publish(
                        events.stream().map(GenericEventMessage::new).toList()));
    }

    /** Publishes the first events and copies their rows, since a backlog takes longer to publish than to drain. */
    @Override
    public void fill(Trial trial, int count) throws Exception {
        int fired = Math.min(count, Math.max(FIRED_FOR_A_BACKLOG, trial.load().keys()));
        commit(connection -> {}, trial.orders(0, fired));
        trial.execute(COPY.formatted(fired, count));
    }

    @Override
    public void pause() {
        processor.shutDown();
    }

    @Override
    public void resume() {
        processor.start();
    }

    /** Events are never deleted. The record is a segment's token, which commits with the handler's writes. */
    @Override
    public boolean isDone() throws SQLException {
        return trial.query(
                Boolean.class, "SELECT count(*) >= (SELECT max(globalIndex) FROM DomainEventEntry) FROM shipments");
    }

    @Override
    public void close() {
        processor.shutDown();
        store.shutDown();
        coordinator.shutdownNow();
        workers.shutdownNow();
        pool.close();
    }
}
