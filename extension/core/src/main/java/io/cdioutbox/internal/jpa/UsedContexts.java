package io.cdioutbox.internal.jpa;

import jakarta.transaction.TransactionSynchronizationRegistry;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The persistence contexts that one transaction has used. The transaction's thread owns them. */
public final class UsedContexts {
    private static final ThreadLocal<@Nullable UsedContexts> RECORDING = new ThreadLocal<>();

    private final TransactionSynchronizationRegistry registry;
    private final Set<PersistenceContext> contexts = new LinkedHashSet<>();
    private final List<DetachedEntity> detached = new ArrayList<>();
    private @Nullable Object transaction;

    /** The message says what the application has done with an entity manager. */
    public static final class CannotShare extends RuntimeException {
        private static final long serialVersionUID = 1;

        CannotShare(String reason) {
            super(reason, null, false, false);
        }
    }

    public UsedContexts(TransactionSynchronizationRegistry registry) {
        this.registry = registry;
    }

    /** Called by the providers' listeners, on any thread and in any transaction. */
    static void report(Supplier<@Nullable PersistenceContext> used) {
        UsedContexts recording = RECORDING.get();
        if (recording != null && recording.isInItsTransaction()) {
            PersistenceContext context = used.get();
            if (context != null) {
                recording.contexts.add(context);
            }
        }
    }

    private boolean isInItsTransaction() {
        return transaction != null && transaction.equals(registry.getTransactionKey());
    }

    /** Runs work in the calling thread's transaction, and notes the contexts that it uses there. */
    public void record(Runnable work) {
        transaction = transaction == null ? registry.getTransactionKey() : transaction;
        RECORDING.set(this);
        try {
            work.run();
        } finally {
            RECORDING.remove();
        }
    }

    /**
     * Flushes and clears them all, and returns false if one could not be cleared. Call it while recording.
     *
     * @param fireRaised fires the events that a flush has found, and returns whether there were any
     */
    public boolean flushAndClear(BooleanSupplier fireRaised) {
        int flushed;
        do {
            flushed = contexts.size();
            List.copyOf(contexts).forEach(PersistenceContext::flush);
        } while (fireRaised.getAsBoolean() || contexts.size() > flushed);
        return contexts.stream().allMatch(context -> context.clear(detached::add));
    }

    /** Call it last before the commit: an observer or a synchronization may have kept an entity, and changed it. */
    public void requireDetachedUnchanged() {
        for (DetachedEntity cleared : detached) {
            if (cleared.hasChanged()) {
                throw new CannotShare(
                        "an entity of " + cleared.entity.getClass() + " is changed after its call has ended");
            }
        }
    }
}
