package io.cdioutbox.internal.cdi;

import io.cdioutbox.Durable;
import io.cdioutbox.Ordering;
import io.cdioutbox.internal.cdi.discovery.DeclaredHandler;
import io.cdioutbox.internal.handler.Handler;
import io.cdioutbox.internal.handler.HandlerInvoker;
import io.cdioutbox.internal.handler.HandlerRegistry;
import io.cdioutbox.internal.handler.Pacing;
import io.cdioutbox.internal.handler.RetryPolicy;
import io.cdioutbox.internal.settings.CoreSettings;
import io.cdioutbox.internal.settings.Settings;
import io.cdioutbox.spi.Setting;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/** Turns observers into handlers. A queue's setting wins over the annotation, and that over the general setting. */
record HandlerResolver(List<DeclaredHandler> observers, Settings settings) {
    HandlerRegistry resolve(Function<DeclaredHandler, HandlerInvoker> invokers) {
        var taken = new HashSet<String>();
        var concurrencies = new HashMap<String, Integer>();
        for (DeclaredHandler observer : observers) {
            taken.addAll(observer.declaredNames());
            concurrencies.merge(observer.queue(), observer.durable().concurrency(), Math::max);
        }
        var handlers = new ArrayList<Handler>();
        for (DeclaredHandler observer : observers) {
            var names = new HashSet<>(observer.declaredNames());
            observer.formerNames().stream().filter(taken::add).forEach(names::add);
            int concurrency = concurrencies.getOrDefault(observer.queue(), 0);
            handlers.add(handler(observer, Set.copyOf(names), concurrency, invokers.apply(observer)));
        }
        return new HandlerRegistry(handlers);
    }

    private Handler handler(DeclaredHandler observer, Set<String> names, int concurrency, HandlerInvoker invoker) {
        Durable durable = observer.durable();
        String queue = observer.queue();
        Optional<Integer> maxAttempts = chosen(CoreSettings.MAX_ATTEMPTS, queue, durable.maxAttempts());
        var pacing = new Pacing(interval(queue), get(CoreSettings.BRAKE, queue));
        return new Handler(
                observer.name(),
                names,
                queue,
                observer.ordering() == Ordering.AUTO ? Ordering.PER_KEY : observer.ordering(),
                durable.transactional(),
                observer.takesBatches(),
                chosen(CoreSettings.CONCURRENCY, queue, concurrency).orElse(settings.get(CoreSettings.CONCURRENCY)),
                chosen(CoreSettings.BATCH_SIZE, queue, durable.batchSize())
                        .orElse(settings.get(CoreSettings.BATCH_SIZE)),
                durable.transactional() && !observer.takesBatches() && !pacing.hasRate()
                        ? chosen(CoreSettings.EVENTS_PER_TRANSACTION, queue, durable.eventsPerTransaction())
                                .orElse(1)
                        : 1,
                new RetryPolicy(
                        maxAttempts.orElse(RetryPolicy.ENDLESS),
                        maxAttempts.orElse(settings.get(CoreSettings.MAX_ATTEMPTS)),
                        get(CoreSettings.INITIAL_DELAY, queue),
                        get(CoreSettings.MAX_DELAY, queue)),
                get(CoreSettings.HANDLER_TIMEOUT, queue),
                pacing,
                invoker);
    }

    /** One handler's rate applies to its whole queue. A bad one counts as not set, and fails the deployment. */
    private Duration interval(String queue) {
        return settings.find(CoreSettings.RATE, queue)
                .or(() -> observers.stream()
                        .filter(observer -> observer.queue().equals(queue))
                        .flatMap(observer -> observer.interval().stream())
                        .findFirst())
                .orElse(Duration.ZERO);
    }

    private <T> T get(Setting<T> setting, String queue) {
        return settings.find(setting, queue).orElseGet(() -> settings.get(setting));
    }

    /** The queue's setting, or else the annotation's member, which is 0 if it was left out. */
    private Optional<Integer> chosen(Setting<Integer> setting, String queue, int annotated) {
        return settings.find(setting, queue).or(() -> Optional.of(annotated).filter(value -> value > 0));
    }
}
