package io.cdioutbox.dashboard;

import static java.lang.System.Logger.Level.ERROR;
import static java.lang.System.Logger.Level.INFO;

import jakarta.enterprise.context.Dependent;
import jakarta.enterprise.context.control.ActivateRequestContext;
import jakarta.enterprise.event.Event;
import jakarta.inject.Inject;
import jakarta.transaction.Transactional;
import java.time.Instant;
import java.util.Map;

/** Fires each {@link OperatorAction}, with a request context also where the change ran in the background. */
@Dependent
class Audit {
    private static final System.Logger LOG = System.getLogger(Audit.class.getName());

    @Inject
    Transactions transactions;

    /** Logs the request before the change runs, so that the user's name is recorded even if nothing changes. */
    void requested(String user, OperatorAction.Kind kind, Map<String, String> target) {
        LOG.log(INFO, () -> oneLine(user + " asks the outbox to " + kind + " " + (target.isEmpty() ? "all" : target)));
    }

    /** Called in the change's transaction, which must not commit if this throws. */
    void record(String user, OperatorAction.Kind kind, Map<String, String> target, long count) {
        try {
            transactions.fire(new OperatorAction(user, kind, target, count, Instant.now()));
        } catch (RuntimeException e) {
            LOG.log(ERROR, "An observer failed to audit " + kind + " of " + count + " by " + oneLine(user), e);
            throw new HttpException(
                    500,
                    "An observer of OperatorAction failed, so what it could not audit was rolled back."
                            + " The server's log has the cause.");
        }
    }

    /** Runs a change and its {@link #record} in one transaction. */
    void atomically(Runnable work) {
        transactions.inTransaction(work);
    }

    private static String oneLine(String text) {
        return text.replaceAll("\\p{Cc}", "?");
    }

    @Dependent
    static class Transactions {
        @Inject
        Event<OperatorAction> actions;

        @Transactional
        public void inTransaction(Runnable work) {
            work.run();
        }

        @ActivateRequestContext
        public void fire(OperatorAction action) {
            actions.fire(action);
        }
    }
}
