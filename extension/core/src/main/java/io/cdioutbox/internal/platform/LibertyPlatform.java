package io.cdioutbox.internal.platform;

import jakarta.transaction.UserTransaction;

/** Open Liberty. */
public final class LibertyPlatform extends StandardPlatform {

    @Override
    public boolean surelyFiresStartup() {
        return true;
    }

    /**
     * Outside JTA, Liberty keeps a closed connection for its thread until that thread ends or begins a transaction.
     * Without this empty transaction, idle workers would hold the whole pool.
     */
    @Override
    public void releaseConnections() {
        UserTransaction transaction = userTransaction();
        try {
            transaction.begin();
            transaction.commit();
        } catch (Exception e) {
            throw new IllegalStateException("An empty transaction failed", e);
        }
    }
}
