package io.cdioutbox.internal.transaction;

import jakarta.transaction.Synchronization;
import jakarta.transaction.TransactionSynchronizationRegistry;
import java.util.ArrayDeque;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * The steps that the outbox runs just before a transaction commits: after the JPA flush, and after the application's
 * synchronizations and transactional observers. The transaction's thread owns it.
 *
 * <p>JTA offers no way to run last. But servers call interposed synchronizations after the others, in the order of
 * their registration, and accept new ones meanwhile. So when this one is called, it registers itself again, which puts
 * it behind all others. JTA does not say whether others are left, and Liberty fails a commit at the fifth such round,
 * so the number of rounds is fixed.
 */
public final class BeforeCommitSteps implements Synchronization {
    /**
     * Two rounds may be used up before this exists: the commit's flush may find the entity that raises the first event.
     */
    private static final int ROUNDS = 2;

    /** For a transaction whose commit has not begun. One round is left for the pool to enlist a connection. */
    private static final int ROUNDS_FROM_THE_START = 3;

    private final TransactionSynchronizationRegistry registry;
    private final Queue<Runnable> steps = new ArrayDeque<>(2);
    private @Nullable Runnable end;
    private int roundsLeft = ROUNDS;
    private boolean done;

    private BeforeCommitSteps(TransactionSynchronizationRegistry registry) {
        this.registry = registry;
    }

    /** The steps of the calling thread's transaction, which must be active. */
    public static BeforeCommitSteps of(TransactionSynchronizationRegistry registry) {
        if (registry.getResource(BeforeCommitSteps.class) instanceof BeforeCommitSteps known) {
            return known;
        }
        var created = new BeforeCommitSteps(registry);
        registry.registerInterposedSynchronization(created);
        registry.putResource(BeforeCommitSteps.class, created);
        return created;
    }

    /** Adds a step, unless it is waiting already. It runs at once if the others have run. If it throws, the transaction rolls back. */
    public void add(Runnable step) {
        if (done) {
            step.run();
        } else if (!steps.contains(step)) {
            steps.add(step);
        }
    }

    /** Sets the step that follows all others, even those that are added later. Call it before the commit begins. */
    void endWith(Runnable step) {
        end = step;
        roundsLeft = ROUNDS_FROM_THE_START;
    }

    @Override
    public void beforeCompletion() {
        // Payara calls a synchronization twice if it is registered after the commit has enlisted the first XA resource.
        if (done || registry.getRollbackOnly()) {
            return;
        }
        try {
            if (roundsLeft-- > 0) {
                registry.registerInterposedSynchronization(this);
            } else {
                run();
            }
        } catch (RuntimeException | Error e) {
            registry.setRollbackOnly();
            throw e;
        }
    }

    private void run() {
        for (Runnable step; (step = steps.poll()) != null; ) {
            step.run();
        }
        done = true;
        if (end != null) {
            end.run();
        }
    }

    @Override
    public void afterCompletion(int status) {}
}
