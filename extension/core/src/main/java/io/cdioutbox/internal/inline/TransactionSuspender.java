package io.cdioutbox.internal.inline;

import jakarta.transaction.Transactional;

/** A bean that sets the calling thread's transaction aside, which only the server's interceptor may do. */
public class TransactionSuspender {

    /** Runs {@code work} outside any transaction. */
    @Transactional(Transactional.TxType.NOT_SUPPORTED)
    public void during(Runnable work) {
        work.run();
    }
}
