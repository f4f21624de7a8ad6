package io.cdioutbox.dashboard;

import static java.lang.System.Logger.Level.ERROR;
import static java.lang.System.Logger.Level.INFO;

import io.cdioutbox.ContextPropagator;
import io.cdioutbox.Outbox;
import io.cdioutbox.StoreId;
import io.cdioutbox.Tenants;
import jakarta.enterprise.context.Dependent;
import jakarta.enterprise.context.control.ActivateRequestContext;
import jakarta.enterprise.inject.Instance;
import jakarta.inject.Inject;
import jakarta.transaction.Transactional;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Supplier;

/** Fires each {@link OperatorAction}, with a request context also where the change ran in the background. */
@Dependent
class Audit {
    private static final System.Logger LOG = System.getLogger(Audit.class.getName());

    @Inject
    Transactions transactions;

    /** Logs the request before the change runs, so that the user's name is recorded even if nothing changes. */
    void requested(StoreId store, String user, OperatorAction.Kind kind, Map<String, String> target) {
        LOG.log(
                INFO,
                () -> oneLine(user + " asks the outbox to " + kind + " " + (target.isEmpty() ? "all" : target)
                        + place(store)));
    }

    /** Called in the change's transaction, which must not commit if this throws. */
    void record(Outbox store, String user, OperatorAction.Kind kind, Map<String, String> conditions, long count) {
        var target = new HashMap<>(conditions);
        target.putAll(StoreParameter.unlessDefault(store.store()));
        try {
            transactions.fire(store, new OperatorAction(user, kind, Map.copyOf(target), count, Instant.now()));
        } catch (RuntimeException e) {
            LOG.log(
                    ERROR,
                    "An observer failed to audit " + kind + " of " + count + " by " + oneLine(user)
                            + place(store.store()),
                    e);
            throw new HttpException(
                    500,
                    "An observer of OperatorAction failed, so what it could not audit was rolled back."
                            + " The server's log has the cause.");
        }
    }

    /** Runs a change and its {@link #record} in one transaction. */
    void atomically(Runnable work) {
        resultOfAtomically(() -> {
            work.run();
            return true;
        });
    }

    <T> T resultOfAtomically(Supplier<T> work) {
        return transactions.inTransaction(work);
    }

    /** The end of a line for the log. */
    static String place(StoreId store) {
        return store.isDefault() ? "" : " in the " + store;
    }

    private static String oneLine(String text) {
        return text.replaceAll("\\p{Cc}", "?");
    }

    @Dependent
    static class Transactions {
        @Inject
        Instance<Tenants> tenants;

        @Transactional
        public <T> T inTransaction(Supplier<T> work) {
            return work.get();
        }

        /** A plain observer can only join the change's transaction if it writes to the same tenant's database. */
        @ActivateRequestContext
        @SuppressWarnings("try")
        public void fire(Outbox store, OperatorAction action) {
            try (var tenant = enter(action.store())) {
                store.event(action).fire();
            }
        }

        /** In an EAR, this WAR may not see the bean. The event still goes to the tenant's store. */
        private ContextPropagator.Restored enter(StoreId store) {
            return store.tenant() && tenants.isResolvable() ? tenants.get().enter(store.name()) : () -> {};
        }
    }
}
