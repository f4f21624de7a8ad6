package io.cdioutbox.internal.relay.delivery;

import static java.util.Objects.requireNonNull;

import io.cdioutbox.internal.handler.SharedCalls;
import io.cdioutbox.internal.store.Row;
import io.cdioutbox.internal.store.RowStore;
import io.cdioutbox.internal.store.Transactions;
import java.time.Duration;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Calls a handler for one row after another in a single transaction, and commits. One worker uses it, once. */
final class GroupAttempt {
    private final Job job;
    private final Group group;
    private final RowStore store;
    private final Transactions transactions;
    private final Consumer<Runnable> timedCall;
    private final Consumer<BooleanSupplier> acknowledge;
    private final BooleanSupplier mayGoOn;
    private @Nullable BooleanSupplier intact;

    /** {@code acknowledge} is given the check of {@link RowStore#markTransaction}. */
    GroupAttempt(
            Job job,
            RowStore store,
            Transactions transactions,
            Consumer<Runnable> timedCall,
            Consumer<BooleanSupplier> acknowledge,
            BooleanSupplier mayGoOn) {
        this.job = job;
        this.group = requireNonNull(job.group);
        this.store = store;
        this.transactions = transactions;
        this.acknowledge = acknowledge;
        this.timedCall = timedCall;
        this.mayGoOn = mayGoOn;
    }

    /** If this returns, the rows that the group has called are delivered. The first row must have been allowed to begin. */
    void run(List<Row> rows, SharedCalls calls) {
        transactions.inNew(
                job.handler.timeout().plus(Group.TIME_LIMIT),
                () -> callInTurn(rows, calls),
                () -> {
                    calls.beforeCommit();
                    acknowledge.accept(requireNonNull(intact));
                },
                ending -> calls.end(group.called, ending));
        calls.committed(group.called);
    }

    private void callInTurn(List<Row> rows, SharedCalls calls) {
        boolean mayFollow = call(rows.get(0), calls);
        for (int i = 1; i < rows.size() && mayFollow && mayGoOn.getAsBoolean() && group.mayBegin(rows.get(i)); i++) {
            mayFollow = call(rows.get(i), calls);
        }
    }

    /** The outbox's own statements run in an event's context too, since that may choose the connection's schema. */
    private boolean call(Row row, SharedCalls calls) {
        group.called.add(row);
        return calls.invoke(row, call -> {
            if (group.called.size() == 1) {
                intact = store.markTransaction();
            } else if (group.called.size() == 2) {
                store.limitIdleTime(job.handler.timeout().plus(Duration.ofSeconds(1)));
            }
            timedCall.accept(call);
        });
    }
}
