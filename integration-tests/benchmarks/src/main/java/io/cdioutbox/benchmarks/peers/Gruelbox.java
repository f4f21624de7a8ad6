package io.cdioutbox.benchmarks.peers;

import com.gruelbox.transactionoutbox.Dialect;
import com.gruelbox.transactionoutbox.Instantiator;
import com.gruelbox.transactionoutbox.Persistor;
import com.gruelbox.transactionoutbox.Submitter;
import com.gruelbox.transactionoutbox.ThreadLocalContextTransactionManager;
import com.gruelbox.transactionoutbox.TransactionManager;
import com.gruelbox.transactionoutbox.TransactionOutbox;
import io.cdioutbox.benchmarks.trial.Contender;
import io.cdioutbox.benchmarks.trial.Order;
import io.cdioutbox.benchmarks.trial.Trial;
import java.math.BigDecimal;
import java.sql.SQLException;
import java.time.Clock;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/** gruelbox's transaction-outbox, as released in February 2022, on its own transaction manager. */
public final class Gruelbox implements Contender {
    private static final int FLUSH_THREADS = 4;

    // An event is due for a flush two minutes after it was stored, so a backlog is stored in the past.
    private static final Clock PAST = Clock.offset(Clock.systemUTC(), Duration.ofHours(-1));

    private final Trial trial;
    private final Pool pool;
    private final Workers workers = new Workers();
    private final ThreadLocalContextTransactionManager transactions;
    private final TransactionOutbox outbox;

    /** The call that is stored, with arguments of the types that its serializer knows. */
    public interface Shipping {
        void ship(int number, int customer, UUID id, BigDecimal total, String note);
    }

    public Gruelbox(Trial trial) throws SQLException {
        this.trial = trial;
        pool = new Pool(trial);
        transactions = TransactionManager.fromDataSource(pool);
        Shipping shipping = (number, customer, id, total, note) -> {
            var order = new Order(number, customer, id, total, note);
            if (trial.load().writes()) {
                transactions.requireTransaction(current -> trial.handle(List.of(order), current.connection()));
            } else {
                trial.handle(order);
            }
        };
        outbox = TransactionOutbox.builder()
                .transactionManager(transactions)
                .persistor(Persistor.forDialect(Dialect.POSTGRESQL_9))
                .instantiator(Instantiator.using(type -> shipping))
                .submitter(Submitter.withExecutor(workers))
                .clockProvider(() -> workers.paused ? PAST : Clock.systemUTC())
                .serializeMdc(false)
                .build();
    }

    @Override
    public void commit(Business business, List<Order> events) throws Exception {
        transactions.inTransactionThrows(transaction -> {
            business.run(transaction.connection());
            Shipping later = outbox.schedule(Shipping.class);
            events.forEach(
                    order -> later.ship(order.number(), order.customer(), order.id(), order.total(), order.note()));
        });
    }

    @Override
    public void pause() {
        workers.paused = true;
    }

    @Override
    public void resume() throws Exception {
        workers.paused = false;
        ExecutorService threads = Executors.newFixedThreadPool(FLUSH_THREADS);
        try {
            for (Future<Boolean> flush :
                    threads.invokeAll(Collections.<Callable<Boolean>>nCopies(FLUSH_THREADS, this::flushAll))) {
                flush.get();
            }
        } finally {
            threads.shutdown();
        }
    }

    private boolean flushAll() {
        boolean more = true;
        while (more) {
            more = outbox.flush();
        }
        return true;
    }

    @Override
    public boolean isDone() throws SQLException {
        return trial.isEmpty("TXNO_OUTBOX");
    }

    @Override
    public void close() {
        workers.stop();
        pool.close();
    }
}
