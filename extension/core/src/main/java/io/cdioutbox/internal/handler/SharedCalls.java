package io.cdioutbox.internal.handler;

import io.cdioutbox.internal.store.Row;
import java.util.List;
import java.util.function.Consumer;

/** The application's side of one transaction that several events share. The transaction's thread owns it. */
public interface SharedCalls {
    /**
     * As {@link HandlerInvoker#invoke} for one row, in the transaction that is open. The call ends by writing the event's
     * entities and forgetting them. Returns false if no other event may follow it in this transaction.
     */
    boolean invoke(Row row, Consumer<Runnable> caller);

    /** Called after all else that precedes the commit. It throws if the transaction must roll back. */
    default void beforeCommit() {}

    /** Runs the commit or the rollback in a context of its own, with what the rows have in common. */
    void end(List<Row> rows, Runnable ending);

    /** Must not throw. */
    default void committed(List<Row> rows) {}
}
