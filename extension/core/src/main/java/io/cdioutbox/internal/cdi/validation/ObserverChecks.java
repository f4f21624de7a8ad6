package io.cdioutbox.internal.cdi.validation;

import io.cdioutbox.Delivery;
import io.cdioutbox.Durable;
import io.cdioutbox.EventId;
import io.cdioutbox.QueueDispatched;
import io.cdioutbox.internal.cdi.discovery.DurableMethods;
import io.cdioutbox.internal.cdi.discovery.DurableObserver;
import io.cdioutbox.internal.handler.Handler;
import io.cdioutbox.internal.handler.Pacing;
import io.cdioutbox.internal.observer.ObserverDeclaration;
import io.cdioutbox.internal.payload.key.EventMember;
import jakarta.enterprise.event.Reception;
import jakarta.enterprise.inject.spi.EventMetadata;
import jakarta.enterprise.inject.spi.ObserverMethod;
import jakarta.transaction.TransactionScoped;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Finds the declarations of one handler that would silently break a guarantee. */
final class ObserverChecks {
    private static final Set<String> ESCAPES_TRANSACTION = Set.of("REQUIRES_NEW", "NOT_SUPPORTED", "NEVER");

    private final DurableObserver observer;
    private final Durable durable;
    private final ObserverDeclaration declared;
    private final List<String> problems = new ArrayList<>();

    private ObserverChecks(DurableObserver observer) {
        this.observer = observer;
        this.durable = observer.durable();
        this.declared = observer.declaration();
    }

    static List<String> problemsOf(DurableObserver observer) {
        var checks = new ObserverChecks(observer);
        checks.checkReception();
        checks.checkScope();
        checks.checkCompletion();
        checks.checkTransaction();
        checks.checkParameters();
        checks.checkNumber("maxAttempts", checks.durable.maxAttempts());
        checks.checkNumber("concurrency", checks.durable.concurrency());
        checks.checkNumber("batchSize", checks.durable.batchSize());
        checks.checkRate();
        checks.checkSharing();
        checks.checkKeyAndId();
        return checks.problems;
    }

    /** Finds the {@link Durable} methods that have not become handlers. */
    static List<String> problemsOfUnobservedMethods(
            Map<Class<?>, List<Method>> declared, List<DurableObserver> observers) {
        var problems = new ArrayList<String>();
        declared.forEach((beanClass, methods) -> {
            for (Method method : methods) {
                boolean inheritedStatic =
                        Modifier.isStatic(method.getModifiers()) && method.getDeclaringClass() != beanClass;
                if (!inheritedStatic && observers.stream().noneMatch(other -> covers(other, beanClass, method))) {
                    problems.add(beanClass.getName() + '#' + method.getName() + ": " + whyNoHandler(beanClass, method));
                }
            }
        });
        return problems;
    }

    private static String whyNoHandler(Class<?> beanClass, Method method) {
        return method.getDeclaringClass() == beanClass
                ? "it is @Durable, but no observer. Put @Observes on its event parameter."
                : "it overrides a @Durable method of "
                        + method.getDeclaringClass().getName()
                        + ", and is no handler itself. Repeat @Durable and @Observes on the override.";
    }

    private static boolean covers(DurableObserver observer, Class<?> beanClass, Method declared) {
        Method found = observer.declaration().method();
        return observer.beanClass() == beanClass && DurableMethods.isOrOverrides(found, declared);
    }

    private void checkReception() {
        ObserverMethod<?> original = observer.original();
        if (original.isAsync()) {
            refuse(
                    "@ObservesAsync has no transaction to store the event in. Use @Observes, and fire in place of fireAsync.");
        }
        if (original.getReception() == Reception.IF_EXISTS) {
            refuse("a conditional observer (IF_EXISTS) would skip stored events. Remove notifyObserver.");
        }
        if (observer.eventClass() == QueueDispatched.class) {
            refuse("the outbox fires QueueDispatched outside a transaction, so it cannot be stored. Remove @Durable.");
        }
        if (!declared.mayFollowCommit()) {
            refuse("a handler runs after a commit, never " + original.getTransactionPhase()
                    + ". Use during = AFTER_SUCCESS, or leave it out.");
        }
    }

    private void checkScope() {
        if (observer.original().getDeclaringBean() == null) {
            refuse("another extension has replaced it, and may not run it to its end."
                    + " Have that extension leave it alone.");
        }
        boolean inTransactionScope = declared.scope() == TransactionScoped.class && durable.transactional();
        if (!declared.runsOnAnyThread() && !inTransactionScope) {
            refuse("the scope @" + declared.scope().getSimpleName() + " is not active on a worker."
                    + " Move the handler to an @ApplicationScoped, @RequestScoped or @Dependent bean.");
        }
    }

    private void checkCompletion() {
        String harm = " It would be acknowledged before its work is done.";
        if (declared.isAsynchronous()) {
            refuseCall("it is @Asynchronous." + harm + " Remove that: a handler runs on a worker already.");
        }
        if (declared.returnsFuture()) {
            String result = declared.method().getReturnType().getSimpleName();
            refuse("it returns a " + result + '.' + harm + " Wait for the result, and return void.");
        }
    }

    private void checkTransaction() {
        for (String type : declared.transactionTypes()) {
            if (durable.transactional() && ESCAPES_TRANSACTION.contains(type)) {
                refuseCall("with " + type + " its writes would not commit with the acknowledgement. Remove " + type
                        + ": a handler gets a transaction of its own. Or declare @Durable(transactional = false).");
            } else if (!durable.transactional() && type.equals("MANDATORY")) {
                refuseCall("MANDATORY needs a transaction, and transactional = false gives it none."
                        + " Remove one of the two.");
            }
        }
        if (durable.transactional() && declared.managesItsTransactions()) {
            refuseCall("with bean-managed transactions its writes would not commit with the acknowledgement."
                    + " Let the container manage them, or declare @Durable(transactional = false).");
        }
    }

    private void checkParameters() {
        if (declared.takes(EventMetadata.class)) {
            refuse("EventMetadata is not stored with an event. Take a Delivery, or put what you need in the event.");
        }
        if (observer.takesBatches() && declared.takes(Delivery.class)) {
            refuse("a Batch has a Delivery for each event. Remove the parameter, and use Batch.deliveries().");
        }
    }

    private void checkNumber(String member, int value) {
        if (value < 0) {
            refuse(member + " = " + value + ". Give 1 or more, or leave it out.");
        }
    }

    private void checkSharing() {
        int events = durable.eventsPerTransaction();
        String member = "eventsPerTransaction = " + events;
        if (events < 0 || events > Handler.LARGEST_GROUP) {
            refuse(member + ". Give a number from 1 to " + Handler.LARGEST_GROUP + ", or leave it out.");
        } else if (events > 1 && !durable.transactional()) {
            refuse(member
                    + ", but with transactional = false there is no transaction to share. Remove one of the two.");
        } else if (events > 1 && observer.takesBatches()) {
            refuse(member + ", but a Batch shares its transaction already. Use batchSize instead.");
        }
    }

    private void checkRate() {
        try {
            if (!durable.rate().isEmpty()) {
                Pacing.intervalOf(durable.rate());
            }
        } catch (IllegalArgumentException e) {
            refuse("rate = " + e.getMessage());
        }
    }

    private void checkKeyAndId() {
        try {
            observer.route();
            EventMember.annotated(observer.eventClass(), EventId.class);
        } catch (IllegalArgumentException e) {
            refuse(String.valueOf(e.getMessage()));
        }
    }

    private void refuseCall(String problem) {
        refuse(problem + declared.seeDescriptors());
    }

    private void refuse(String problem) {
        problems.add(observer + ": " + problem);
    }
}
