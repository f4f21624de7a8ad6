package io.cdioutbox.internal.cdi;

import static java.lang.System.Logger.Level.WARNING;

import io.cdioutbox.internal.jpa.PersistenceUnits;
import io.cdioutbox.internal.jpa.UsedContexts;
import io.cdioutbox.internal.platform.Platform;
import io.cdioutbox.internal.transaction.JtaTransactions;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Keeps each event of a shared transaction from seeing the entities of the one before. Any thread may call it. */
final class EventSeparation {
    private static final System.Logger LOG = System.getLogger(EventSeparation.class.getName());

    private final Platform platform;
    private final JtaTransactions transactions;
    private final BooleanSupplier fireRaised;
    private final Set<String> refusedHandlers = ConcurrentHashMap.newKeySet();
    private @Nullable PersistenceUnits units;

    /** {@code fireRaised} fires the aggregates' events that a flush has found, and returns whether there were any. */
    EventSeparation(Platform platform, JtaTransactions transactions, BooleanSupplier fireRaised) {
        this.platform = platform;
        this.transactions = transactions;
        this.fireRaised = fireRaised;
    }

    /** Empty if the handler's events cannot be kept apart. */
    Optional<OfGroup> begin(String handler) {
        if (refusedHandlers.contains(handler)) {
            return Optional.empty();
        }
        PersistenceUnits known = units();
        int listening = known.listen();
        Optional<String> unreached = known.unreached(platform.jtaUnits());
        unreached.ifPresent(unit -> refuse(
                handler,
                "the outbox cannot flush and clear the persistence unit '" + unit + "'. That needs Hibernate or"
                        + " EclipseLink, and a unit whose module can see the outbox's jar"));
        return unreached.isPresent() ? Optional.empty() : Optional.of(new OfGroup(handler, known, listening));
    }

    private synchronized PersistenceUnits units() {
        if (units == null) {
            units = new PersistenceUnits();
        }
        return units;
    }

    private void refuse(String handler, String reason) {
        if (refusedHandlers.add(handler)) {
            LOG.log(WARNING, () -> handler + " gets a transaction for each event from now on, because " + reason + '.');
        }
    }

    /** The transaction's thread owns it. */
    final class OfGroup {
        private final String handler;
        private final PersistenceUnits units;
        private final int listening;
        private final UsedContexts contexts = new UsedContexts(platform.transactionRegistry());
        private boolean isClear;

        private OfGroup(String handler, PersistenceUnits units, int listening) {
            this.handler = handler;
            this.units = units;
            this.listening = listening;
        }

        /** Makes one call in the group's transaction. Then it flushes, fires what aggregates have raised, and clears. */
        void call(Runnable call) {
            refusingIfNeeded(() -> contexts.record(() -> {
                call.run();
                if (!transactions.isHandlersOwn()) {
                    throw new IllegalStateException("The handler ended its transaction, or marked it for rollback");
                }
                isClear = contexts.flushAndClear(fireRaised);
            }));
            if (units.listen() != listening) {
                throw new IllegalStateException("A persistence unit has started, whose entities could not be flushed");
            }
        }

        /** Throws if the commit would lose a change to an entity that has been cleared. */
        void beforeCommit() {
            refusingIfNeeded(contexts::requireDetachedUnchanged);
        }

        private void refusingIfNeeded(Runnable work) {
            try {
                work.run();
            } catch (UsedContexts.CannotShare e) {
                refuse(handler, String.valueOf(e.getMessage()));
                throw e;
            }
        }

        /** Whether the last call has left no entity behind. */
        boolean isClear() {
            return isClear;
        }
    }
}
