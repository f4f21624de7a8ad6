package io.cdioutbox.internal.inline;

import jakarta.transaction.Transactional;

/** Suspends the calling thread's transaction. It is a bean because only the server's interceptor may suspend one. */
public class TransactionSuspender {

    /** Runs {@code work} outside any transaction. */
    @Transactional(Transactional.TxType.NOT_SUPPORTED)
    public void run(Runnable work) {
        work.run();
    }
}
