package io.cdioutbox.testing;

import jakarta.transaction.TransactionManager;
import org.eclipse.persistence.transaction.JTATransactionController;

/** Gives EclipseLink the transaction manager. It is public only so that EclipseLink can load it. */
public final class EclipseLinkTransactions extends JTATransactionController {

    /** Called by EclipseLink. */
    public EclipseLinkTransactions() {}

    @Override
    protected TransactionManager acquireTransactionManager() {
        return Narayana.INSTANCE.manager();
    }
}
