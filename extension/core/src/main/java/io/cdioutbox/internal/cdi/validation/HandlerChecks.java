package io.cdioutbox.internal.cdi.validation;

import io.cdioutbox.internal.cdi.discovery.DeclaredHandler;
import io.cdioutbox.internal.cdi.discovery.Discovery;
import io.cdioutbox.internal.cdi.discovery.DurableObserver;
import io.cdioutbox.internal.payload.EventCodec;
import io.cdioutbox.internal.payload.EventProblem;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/** Runs every check of the application's handlers and their events. */
public final class HandlerChecks {
    private HandlerChecks() {}

    public static List<String> problemsOf(Discovery discovery, EventCodec codec) {
        List<DurableObserver> observers = discovery.observers();
        List<DeclaredHandler> handlers = discovery.handlers();
        var problems = new ArrayList<String>();
        observers.forEach(observer -> problems.addAll(ObserverChecks.problemsOf(observer)));
        problems.addAll(NameAndQueueChecks.problemsOf(handlers));
        problems.addAll(ObserverChecks.problemsOfUnobservedMethods(discovery.durableMethods(), observers));
        codec.problems(handlers.stream().map(DeclaredHandler::eventType).collect(Collectors.toSet()))
                .forEach(problem -> problems.add(problem.message() + handlersOf(problem, handlers)));
        return problems;
    }

    /** The event type alone does not show where {@code Object} or {@code String} is observed. */
    private static String handlersOf(EventProblem problem, List<DeclaredHandler> observers) {
        return observers.stream()
                .filter(observer -> observer.eventType().equals(problem.eventType()))
                .map(observer -> " It is observed by " + observer + '.')
                .collect(Collectors.joining());
    }
}
