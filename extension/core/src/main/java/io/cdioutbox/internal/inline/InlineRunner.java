package io.cdioutbox.internal.inline;

import io.cdioutbox.InlineFailure;
import io.cdioutbox.internal.context.ContextPropagation;
import io.cdioutbox.internal.inline.InlineObserver.Failed;
import io.cdioutbox.internal.platform.Platform;
import jakarta.transaction.Status;
import jakarta.transaction.Synchronization;
import jakarta.transaction.TransactionSynchronizationRegistry;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;

/** Keeps one application's rounds until their transaction has committed, and runs them. Any thread may call it. */
final class InlineRunner {
    enum Mode {
        FAIL_FAST,
        CONTINUE,
        PARALLEL
    }

    private final Platform platform;
    private final Mode mode;
    private final ContextPropagation contexts;
    private final Executor outsideTransaction;
    private final Executor separately;

    InlineRunner(
            Platform platform,
            Mode mode,
            ContextPropagation contexts,
            Executor outsideTransaction,
            Executor separately) {
        this.platform = platform;
        this.mode = mode;
        this.contexts = contexts;
        this.outsideTransaction = outsideTransaction;
        this.separately = separately;
    }

    void add(InlineEvent round) {
        TransactionSynchronizationRegistry registry = platform.transactionRegistry();
        switch (registry.getTransactionStatus()) {
            case Status.STATUS_ACTIVE -> waiting(registry).rounds.add(round);
            case Status.STATUS_NO_TRANSACTION, Status.STATUS_COMMITTED ->
                run(List.of(round)).ifPresent(failure -> {
                    throw failure;
                });
            default -> {} // The transaction can only roll back.
        }
    }

    private Waiting waiting(TransactionSynchronizationRegistry registry) {
        if (registry.getResource(this) instanceof Waiting waiting) {
            return waiting;
        }
        var waiting = new Waiting();
        registry.registerInterposedSynchronization(waiting);
        registry.putResource(this, waiting);
        return waiting;
    }

    private Optional<InlineFailure> run(List<InlineEvent> rounds) {
        var failures = new ArrayList<Failed>();
        Runnable all = () -> contexts.inRequest(() -> rounds.forEach(round -> failures.addAll(run(round))));
        if (platform.transactionRegistry().getTransactionStatus() == Status.STATUS_NO_TRANSACTION) {
            separately.execute(all);
        } else {
            // The thread has its finished transaction still, or has gone back to an outer one.
            outsideTransaction.execute(() -> separately.execute(all));
        }
        return failures.stream()
                .findFirst()
                .map(first -> new InlineFailure(
                        first.observer().toString(),
                        failures.stream().map(Failed::thrown).toList()));
    }

    private List<Failed> run(InlineEvent round) {
        return mode == Mode.PARALLEL && round.observers().size() > 1 ? sideBySide(round) : oneByOne(round);
    }

    private List<Failed> oneByOne(InlineEvent round) {
        var failures = new ArrayList<Failed>();
        for (InlineObserver observer : round.observers()) {
            try {
                observer.notify(round.event());
            } catch (Throwable thrown) {
                failures.add(observer.failed(thrown));
                if (mode == Mode.FAIL_FAST) {
                    break;
                }
            }
        }
        return failures;
    }

    private List<Failed> sideBySide(InlineEvent round) {
        List<CompletableFuture<?>> calls = round.observers().stream()
                .<CompletableFuture<?>>map(observer -> start(() -> observer.notify(round.event())))
                .toList();
        var failures = new ArrayList<Failed>();
        for (int i = 0; i < calls.size(); i++) {
            try {
                calls.get(i).join();
            } catch (CompletionException e) {
                failures.add(round.observers().get(i).failed(e.getCause() == null ? e : e.getCause()));
            }
        }
        return failures;
    }

    /**
     * A thread for each call. In the server's pool, callers that wait could leave no thread for what they wait for. In
     * a pool of our own, a thread could keep one caller's identity, or one observer's transaction, for the next.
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

    /** The rounds of one transaction, whose thread owns them. */
    private final class Waiting implements Synchronization {
        private final List<InlineEvent> rounds = new ArrayList<>();

        @Override
        public void beforeCompletion() {}

        @Override
        public void afterCompletion(int status) {
            if (status == Status.STATUS_COMMITTED) {
                CommitInterceptors.afterCommit(() -> run(rounds));
            }
        }
    }
}
