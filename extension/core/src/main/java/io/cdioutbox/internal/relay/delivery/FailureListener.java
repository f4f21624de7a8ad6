package io.cdioutbox.internal.relay.delivery;

import io.cdioutbox.DeadLettered;
import io.cdioutbox.internal.handler.Handler;
import io.cdioutbox.internal.store.Envelope;
import io.cdioutbox.internal.store.Row;

/** Is notified of failed attempts, on the thread that made them. */
public interface FailureListener {

    /** A failed attempt has been recorded. The row has its body. Must not throw. */
    default void failed(Handler handler, Row row, Throwable cause, boolean last) {}

    /** Runs work that logs, in as much of the row's context as can be restored. The row may lack its body. */
    default void inContextOf(Row row, Runnable work) {
        work.run();
    }

    /** Called in the transaction that makes a dead letter, with the {@link Envelope#context()} of its event. */
    default void deadLettering(DeadLettered letter, String context) {}
}
