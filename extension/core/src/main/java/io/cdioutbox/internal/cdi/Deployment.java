package io.cdioutbox.internal.cdi;

import io.cdioutbox.ContextPropagator;
import io.cdioutbox.Store;
import io.cdioutbox.StoreId;
import io.cdioutbox.Tenants;
import io.cdioutbox.Upcaster;
import io.cdioutbox.internal.aggregate.AggregateExtension;
import io.cdioutbox.internal.cdi.broker.MessageReceiver;
import io.cdioutbox.internal.cdi.discovery.DeclaredHandler;
import io.cdioutbox.internal.cdi.discovery.Discovery;
import io.cdioutbox.internal.cdi.validation.HandlerChecks;
import io.cdioutbox.internal.cdi.validation.ModuleChecks;
import io.cdioutbox.internal.cdi.validation.StoreChecks;
import io.cdioutbox.internal.context.ContextPropagation;
import io.cdioutbox.internal.handler.HandlerRegistry;
import io.cdioutbox.internal.health.HealthFeature;
import io.cdioutbox.internal.history.ArchiverChoice;
import io.cdioutbox.internal.history.HistoryFeature;
import io.cdioutbox.internal.inline.InlineExtension;
import io.cdioutbox.internal.payload.EventCodec;
import io.cdioutbox.internal.platform.Platform;
import io.cdioutbox.internal.publish.KitFeature;
import io.cdioutbox.internal.publish.PendingRows;
import io.cdioutbox.internal.publish.Publisher;
import io.cdioutbox.internal.publish.SecondDataSource;
import io.cdioutbox.internal.publish.TransactionalWriter;
import io.cdioutbox.internal.runtime.Feature;
import io.cdioutbox.internal.runtime.OutboxRuntime;
import io.cdioutbox.internal.runtime.SharedServices;
import io.cdioutbox.internal.runtime.StoreRuntime;
import io.cdioutbox.internal.runtime.Workers;
import io.cdioutbox.internal.settings.CoreSettings;
import io.cdioutbox.internal.settings.Settings;
import io.cdioutbox.internal.telemetry.Telemetry;
import io.cdioutbox.internal.transaction.JtaTransactions;
import io.cdioutbox.internal.transaction.StoreScope;
import io.cdioutbox.spi.ArchiveSink;
import io.cdioutbox.spi.EventSerializer;
import io.cdioutbox.spi.LeaseProvider;
import io.cdioutbox.spi.OutboxClock;
import io.cdioutbox.spi.WakeSignal;
import jakarta.enterprise.inject.spi.BeanManager;
import jakarta.json.bind.JsonbConfig;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/** Checks all that can be checked at deployment, and wires the outbox's parts together if nothing is wrong. */
final class Deployment {
    private final ClassLoader application;
    private final Platform server;
    private final BeanManager beans;
    private final Discovery discovery;
    private final Platform platform;
    private final Settings settings;
    private final EventCodec codec;
    private final JtaTransactions transactions;
    private final Optional<Tenants> tenants;
    private final StoreScope scope;
    private final ContextPropagation contexts;
    private final HistoryFeature history;
    private final List<Feature> features = new ArrayList<>();

    /** What the extension needs of a wired outbox. */
    record Components(OutboxRuntime runtime, Publisher publisher, CdiOutbox.Parts outboxes) {}

    Deployment(ClassLoader application, Platform server, Discovery discovery, BeanManager beans) {
        this.application = application;
        this.server = server;
        this.beans = beans;
        this.discovery = discovery;
        server.selectModules(discovery.loaders());
        platform = discovery.one(Platform.class, beans).orElse(server);
        settings = Settings.read(application, ModuleChecks.loadersOf(server, discovery), platform.settings());
        codec = new EventCodec(new EventCodec.Options(
                discovery.one(EventSerializer.class, beans).orElse(null),
                discovery.one(JsonbConfig.class, beans).orElse(null),
                discovery.all(Upcaster.class, beans),
                discovery.eventTypes(),
                settings.get(CoreSettings.MAX_PAYLOAD_SIZE)));
        transactions = new JtaTransactions(platform);
        tenants = discovery.one(Tenants.class, beans);
        scope = new StoreScope(transactions, tenants, !settings.namedStores().isEmpty());
        contexts = new ContextPropagation(discovery.all(ContextPropagator.class, beans), scope, beans);
        var archiver =
                new ArchiverChoice(settings, discovery.one(ArchiveSink.class, beans), discovery.has(ArchiveSink.class));
        history = new HistoryFeature(settings, archiver, scope, contexts::inRequest);
        features.add(history);
        features.add(beans.getExtension(InlineExtension.class).configure(platform, settings, contexts, beans));
        features.add(beans.getExtension(AggregateExtension.class)
                .configure(platform, scope, contexts, tenants.isPresent(), beans));
    }

    /** Everything that is wrong with the application, apart from its data source. */
    List<String> problems() {
        var problems = new ArrayList<>(HandlerChecks.problemsOf(discovery, codec));
        problems.addAll(settings.problems(
                discovery.handlers().stream().map(DeclaredHandler::queue).collect(Collectors.toSet())));
        problems.addAll(new ModuleChecks(application, server, discovery).problems(settings));
        problems.addAll(new StoreChecks(discovery, settings).problemsOfNames());
        // This node would keep its lease in the table, where the nodes that use Redis do not look.
        if (settings.find(CoreSettings.REDIS_URL).isPresent()
                && discovery.one(LeaseProvider.class, beans).isEmpty()) {
            problems.add("outbox.redis.url: it has no effect by itself. Add the jar cdi-outbox-redis, or remove it.");
        }
        features.forEach(feature -> problems.addAll(feature.validate()));
        return problems;
    }

    /** Chooses the data sources, or returns why that is impossible. */
    List<String> chooseDataSource() {
        // Advice on a data source would mislead where the server cannot run the outbox at all.
        List<String> problems = platform.unsupported()
                .map(List::of)
                .orElseGet(() -> platform.chooseDataSources(
                        settings.find(CoreSettings.DATASOURCE), settings.namedStores(), application));
        return problems.isEmpty() ? new StoreChecks(discovery, settings).problemsOfDataSources(platform) : problems;
    }

    /** Does no I/O and starts no thread. */
    Components wire() {
        var workers = new Workers(platform);
        var dataSources = new LinkedHashMap<>(Map.of(StoreId.DEFAULT, platform.dataSourceName(Store.DEFAULT)));
        settings.namedStores()
                .keySet()
                .forEach(name -> dataSources.put(StoreId.named(name), platform.dataSourceName(name)));
        var secondDataSource = new SecondDataSource(platform, dataSources, tenants.isPresent());
        var separation =
                new EventSeparation(platform, transactions, beans.getExtension(AggregateExtension.class)::fireRaised);
        var invokers = new HashMap<String, CdiHandlerInvoker>();
        HandlerRegistry handlers = new HandlerResolver(discovery.handlers(), settings)
                .resolve(observer -> invokers.computeIfAbsent(
                        observer.name(),
                        unused -> new CdiHandlerInvoker(
                                observer,
                                codec,
                                contexts,
                                scope,
                                platform,
                                transactions,
                                secondDataSource,
                                separation)));

        var health = new HealthFeature(history, workers, settings.get(CoreSettings.LEASE_DURATION));
        Optional<Telemetry> telemetry =
                Telemetry.find(beans, platform, handlers.all(), scope.hasSeveralStores(), health, history);
        features.add(health);
        telemetry.ifPresent(features::add);
        Optional<KitFeature> kit = discovery.one(KitFeature.class, beans);
        kit.ifPresent(features::add);
        var writer = new TransactionalWriter(
                platform, secondDataSource, beans.getEvent().select(PendingRows.class));
        features.add(new Feature() {
            @Override
            public void start(StoreRuntime store) {
                store.addListener(new OutboxEvents(beans, contexts, transactions, store, writer, invokers));
            }
        });
        var handlerStores = new HashMap<String, StoreId>();
        discovery.handlers().forEach(observer -> observer.store()
                .ifPresent(store -> handlerStores.put(observer.name(), store)));
        var runtime = new OutboxRuntime(
                new SharedServices(
                        platform,
                        settings,
                        transactions,
                        workers,
                        handlers,
                        handlerStores,
                        scope,
                        tenants,
                        work -> platform.runInModuleOf(Workers.class, () -> contexts.inRequest(work)),
                        List.copyOf(features),
                        discovery.one(OutboxClock.class, beans),
                        discovery.one(LeaseProvider.class, beans),
                        discovery.one(WakeSignal.class, beans)),
                discovery.hasSessionBeans());
        health.cover(runtime.stores());

        var publisher = new Publisher(
                discovery.handlers().stream().map(DeclaredHandler::route).toList(),
                handlers,
                codec,
                contexts,
                () -> MessageReceiver.traceOr(
                        telemetry.map(Telemetry::captureTrace).orElse("")),
                runtime.stores(),
                writer,
                beans.getEvent(),
                kit);
        var replayTargets = new ReplayTargets(
                discovery.handlers(), handlers, codec, runtime.stores(), settings.get(CoreSettings.HISTORY_RETENTION));
        return new Components(
                runtime,
                publisher,
                new CdiOutbox.Parts(
                        runtime,
                        transactions,
                        scope,
                        publisher,
                        writer,
                        secondDataSource,
                        health,
                        history,
                        new Filters(codec, discovery.handlers()),
                        replayTargets,
                        new MessageReceiver(codec, transactions),
                        new StatusReader(
                                discovery.handlers(), handlers, codec, settings.get(CoreSettings.HISTORY_ENABLED))));
    }

    /** Releases what the checks and the wiring have opened. */
    void close() {
        codec.close();
    }
}
