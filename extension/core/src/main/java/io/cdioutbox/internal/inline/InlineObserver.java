package io.cdioutbox.internal.inline;

import static java.lang.System.Logger.Level.ERROR;

import io.cdioutbox.Durable;
import io.cdioutbox.internal.failure.Causes;
import io.cdioutbox.internal.observer.ObserverCaller;
import io.cdioutbox.internal.observer.ObserverDeclaration;
import jakarta.enterprise.context.RequestScoped;
import jakarta.enterprise.event.Reception;
import jakarta.enterprise.inject.spi.EventMetadata;
import jakarta.enterprise.inject.spi.ObserverMethod;
import jakarta.transaction.TransactionScoped;
import java.util.ArrayList;
import java.util.List;

/** An observer method with {@code @Inline} on it, as the application declared it. */
record InlineObserver(ObserverDeclaration declared, ObserverCaller caller) {
    private static final System.Logger LOG = System.getLogger(InlineObserver.class.getName());

    /** What an observer threw. */
    record Failed(String observer, Throwable thrown) {}

    /** Logs a failure of this observer. */
    Failed failed(Throwable thrown) {
        Throwable own = Causes.unwrapped(thrown);
        LOG.log(ERROR, "The @Inline observer " + caller + " failed, after the commit:" + Causes.forLog(own));
        return new Failed(caller.toString(), own);
    }

    /** The declarations that cannot work in an observer which runs after the commit and before the caller continues. */
    List<String> problems(boolean parallel) {
        var problems = new ArrayList<String>();
        ObserverMethod<?> original = declared.original();
        if (declared.has(Durable.class)) {
            problems.add("it is both @Inline and @Durable. Keep @Durable if the event must not be lost, else @Inline.");
        }
        if (original.isAsync()) {
            problems.add(
                    "an @Inline observer runs before the caller goes on. Use @Observes in place of @ObservesAsync.");
        }
        if (!declared.mayFollowCommit()) {
            problems.add("an @Inline observer runs after a commit, never " + original.getTransactionPhase()
                    + ". Leave out during.");
        }
        if (declared.isAsynchronous() || declared.returnsFuture()) {
            problems.add("an @Inline observer must be done when it returns. Remove @Asynchronous, and return void."
                    + declared.seeDescriptors());
        }
        if (declared.transactionTypes().contains("MANDATORY")) {
            problems.add("an @Inline observer starts outside a transaction, so MANDATORY always fails. Use REQUIRED."
                    + declared.seeDescriptors());
        }
        if (declared.takes(EventMetadata.class)) {
            problems.add("an @Inline observer gets no EventMetadata. Put what you need in the event.");
        }
        Class<?> scope = declared.scope();
        if (scope == TransactionScoped.class || (parallel && !declared.runsOnAnyThread())) {
            problems.add("the scope @" + scope.getSimpleName() + " is not active where this @Inline observer runs."
                    + " Move it to an @ApplicationScoped, @RequestScoped or @Dependent bean.");
        }
        if (parallel && scope == RequestScoped.class && original.getReception() == Reception.IF_EXISTS) {
            problems.add("in parallel mode an @Inline observer gets a new request context, where its bean never"
                    + " exists. Remove notifyObserver.");
        }
        return problems.stream().map(problem -> caller + ": " + problem).toList();
    }
}
