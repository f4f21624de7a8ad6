package io.cdioutbox.internal.cdi;

import io.cdioutbox.ContextPropagator;
import io.cdioutbox.Upcaster;
import io.cdioutbox.internal.aggregate.AggregateExtension;
import io.cdioutbox.internal.cdi.discovery.Discovery;
import io.cdioutbox.internal.cdi.discovery.DurableObserver;
import io.cdioutbox.internal.cdi.validation.ModuleChecks;
import io.cdioutbox.internal.cdi.validation.ObserverChecks;
import io.cdioutbox.internal.context.WorkerContexts;
import io.cdioutbox.internal.history.ArchiverChoice;
import io.cdioutbox.internal.inline.InlineExtension;
import io.cdioutbox.internal.payload.EventCodec;
import io.cdioutbox.internal.payload.EventProblem;
import io.cdioutbox.internal.platform.Platform;
import io.cdioutbox.internal.runtime.OutboxRuntime.TableMaker;
import io.cdioutbox.internal.settings.Setting;
import io.cdioutbox.internal.settings.Settings;
import io.cdioutbox.spi.ArchiveSink;
import io.cdioutbox.spi.EventSerializer;
import io.cdioutbox.spi.LeaseProvider;
import jakarta.enterprise.inject.spi.BeanManager;
import jakarta.json.bind.JsonbConfig;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/** Checks everything that can be checked at deployment, all at once, and if all is well assembles the {@link Engine}. */
final class Deployment {
    private final ClassLoader application;
    private final Platform server;
    private final Discovery discovery;
    private volatile String whyNoEngine = "The application is not deployed yet: fire from its Startup event on.";

    Deployment(ClassLoader application, Platform server, Discovery discovery) {
        this.application = application;
        this.server = server;
        this.discovery = discovery;
    }

    /** Returns the problems, each with its place and its remedy. */
    List<String> assemble(BeanManager beans, Consumer<Engine> assembled) {
        Platform platform = discovery.one(Platform.class, beans).orElse(server);
        Settings settings = Settings.read(application, platform.settings());
        List<DurableObserver> observers = discovery.observers();
        var catalog = new Catalog(observers);
        EventCodec codec = codec(settings, beans);

        var problems = new ArrayList<>(catalog.problems());
        problems.addAll(ObserverChecks.problemsOfLostMethods(discovery.durableMethods(), observers));
        codec.problems(observers.stream().map(DurableObserver::eventType).collect(Collectors.toSet()))
                .forEach(problem -> problems.add(problem.message() + handlersOf(problem, observers)));
        problems.addAll(settings.problems(catalog.queues()));
        server.selectModules(discovery.loaders());
        problems.addAll(new ModuleChecks(application, server, discovery).problems(settings));
        if (settings.find(Setting.REDIS_URL).isPresent()
                && discovery.one(LeaseProvider.class, beans).isEmpty()) {
            problems.add(
                    Setting.REDIS_URL + ": it has no effect by itself. Add the jar cdi-outbox-redis, or remove it.");
        }
        var archiver =
                new ArchiverChoice(settings, discovery.one(ArchiveSink.class, beans), discovery.has(ArchiveSink.class));
        problems.addAll(archiver.problems());
        problems.addAll(beans.getExtension(InlineExtension.class)
                .assemble(
                        platform,
                        settings,
                        () -> new WorkerContexts(discovery.all(ContextPropagator.class, beans), beans),
                        beans));
        beans.getExtension(AggregateExtension.class).assemble(platform, beans);
        // Advice on a data source would mislead where the runtime cannot run the outbox at all.
        List<String> lacks = platform.unsupported()
                .map(List::of)
                .orElseGet(() -> platform.chooseDataSource(settings.find(Setting.DATASOURCE), application));
        if (!observers.isEmpty()) {
            // Until it has a handler, an application needs no database.
            problems.addAll(lacks);
        }
        if (!problems.isEmpty() || !lacks.isEmpty()) {
            whyNoEngine = String.join(" ", problems.isEmpty() ? lacks : problems);
            codec.close();
            return problems;
        }
        var engine = new Engine(platform, settings, catalog, codec, archiver, discovery, beans);
        assembled.accept(engine);
        return engine.lifecycle().validate(tableMaker(settings, platform));
    }

    private TableMaker tableMaker(Settings settings, Platform platform) {
        if (settings.get(Setting.CREATE_SCHEMA)) {
            return TableMaker.OUTBOX;
        }
        return discovery.hasSessionBeans() && platform.mayStartSingletonsLater()
                ? TableMaker.LATE_SINGLETON
                : TableMaker.START_UP;
    }

    /** The event type alone does not show where {@code Object} or {@code String} is observed. */
    private static String handlersOf(EventProblem problem, List<DurableObserver> observers) {
        return observers.stream()
                .filter(observer -> observer.eventType().equals(problem.eventType()))
                .map(observer -> " It is observed by " + observer + '.')
                .collect(Collectors.joining());
    }

    String whyNoEngine() {
        return whyNoEngine;
    }

    private EventCodec codec(Settings settings, BeanManager beans) {
        return new EventCodec(new EventCodec.Options(
                discovery.one(EventSerializer.class, beans).orElse(null),
                discovery.one(JsonbConfig.class, beans).orElse(null),
                discovery.all(Upcaster.class, beans),
                discovery.eventTypes(),
                settings.get(Setting.MAX_PAYLOAD_SIZE)));
    }
}
