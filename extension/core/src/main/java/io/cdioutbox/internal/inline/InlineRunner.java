package io.cdioutbox.internal.inline;

import io.cdioutbox.InlineFailure;
import io.cdioutbox.internal.context.ContextPropagation;
import io.cdioutbox.internal.inline.InlineObserver.Failed;
import io.cdioutbox.internal.platform.Platform;
import io.cdioutbox.internal.transaction.AfterCommit;
import jakarta.transaction.Status;
import jakarta.transaction.TransactionSynchronizationRegistry;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;

/**
 * Keeps one application's events until their transaction has committed, and then calls their inline observers. It is
 * thread-safe.
 */
final class InlineRunner {
    enum Mode {
        FAIL_FAST,
        CONTINUE,
        PARALLEL
    }

    /** One fired event and its inline observers, in the order of their priorities. */
    record InlineEvent(Object event, List<InlineObserver> observers) {}

    /** The caller may have left the event's tenant by the time of the commit, so that is kept with the event. */
    private record Kept(InlineEvent fired, Executor underItsTenant) {}

    private final Platform platform;
    private final Mode mode;
    private final ContextPropagation contexts;
    private final Executor outsideTransaction;
    private final Executor throughProxy;

    InlineRunner(
            Platform platform,
            Mode mode,
            ContextPropagation contexts,
            Executor outsideTransaction,
            Executor throughProxy) {
        this.platform = platform;
        this.mode = mode;
        this.contexts = contexts;
        this.outsideTransaction = outsideTransaction;
        this.throughProxy = throughProxy;
    }

    void add(InlineEvent fired) {
        var kept = new Kept(fired, contexts.keepTenant());
        TransactionSynchronizationRegistry registry = platform.transactionRegistry();
        switch (registry.getTransactionStatus()) {
            case Status.STATUS_ACTIVE -> pending(registry).events.add(kept);
            case Status.STATUS_NO_TRANSACTION, Status.STATUS_COMMITTED ->
                run(List.of(kept)).ifPresent(failure -> {
                    throw failure;
                });
            default -> {} // The transaction can only roll back.
        }
    }

    private PendingEvents pending(TransactionSynchronizationRegistry registry) {
        if (registry.getResource(this) instanceof PendingEvents pending) {
            return pending;
        }
        var pending = new PendingEvents();
        registry.registerInterposedSynchronization(pending);
        registry.putResource(this, pending);
        return pending;
    }

    private Optional<InlineFailure> run(List<Kept> events) {
        var failures = new ArrayList<Failed>();
        Runnable all = () -> contexts.inRequest(() -> events.forEach(kept -> run(kept, failures)));
        if (platform.transactionRegistry().getTransactionStatus() == Status.STATUS_NO_TRANSACTION) {
            throughProxy.execute(all);
        } else {
            // The thread is still associated with its finished transaction, or has resumed an outer one.
            outsideTransaction.execute(() -> throughProxy.execute(all));
        }
        return failures.stream()
                .findFirst()
                .map(first -> new InlineFailure(
                        first.observer(), failures.stream().map(Failed::thrown).toList()));
    }

    private void run(Kept kept, List<Failed> failures) {
        try {
            kept.underItsTenant().execute(() -> run(kept.fired(), failures));
        } catch (RuntimeException notEntered) {
            failures.add(kept.fired().observers().get(0).failed(notEntered));
        }
    }

    private void run(InlineEvent fired, List<Failed> failures) {
        if (mode == Mode.PARALLEL && fired.observers().size() > 1) {
            runInParallel(fired, failures);
            return;
        }
        for (InlineObserver observer : fired.observers()) {
            try {
                observer.caller().invoke(fired.event());
            } catch (Throwable thrown) {
                failures.add(observer.failed(thrown));
                if (mode == Mode.FAIL_FAST) {
                    break;
                }
            }
        }
    }

    private void runInParallel(InlineEvent fired, List<Failed> failures) {
        List<CompletableFuture<?>> calls = fired.observers().stream()
                .<CompletableFuture<?>>map(
                        observer -> start(() -> observer.caller().invoke(fired.event())))
                .toList();
        for (int i = 0; i < calls.size(); i++) {
            try {
                calls.get(i).join();
            } catch (CompletionException e) {
                failures.add(fired.observers().get(i).failed(e.getCause() == null ? e : e.getCause()));
            }
        }
    }

    /**
     * Starts a new thread for each call. In the server's pool, waiting callers could use up the threads that their
     * observers need. In a pool of the outbox's own, a thread could carry a caller's identity or an observer's
     * transaction into the next call.
     */
    private CompletableFuture<?> start(Runnable call) {
        try {
            return CompletableFuture.runAsync(
                    contexts.carry(call),
                    task -> platform.threads().newThread(task).start());
        } catch (RuntimeException e) {
            return CompletableFuture.failedFuture(e);
        }
    }

    /** The events of one transaction. Only that transaction's thread uses them. */
    private final class PendingEvents implements AfterCommit {
        private final List<Kept> events = new ArrayList<>();

        @Override
        public void committed() {
            Boundary.afterCommit(() -> run(events));
        }
    }
}
