package io.cdioutbox.benchmarks;

import static io.cdioutbox.benchmarks.Product.DB_SCHEDULER;
import static io.cdioutbox.benchmarks.Product.DB_SCHEDULER_ATOMIC;
import static io.cdioutbox.benchmarks.Product.MODULITH;
import static io.cdioutbox.benchmarks.Product.NAMASTACK;
import static io.cdioutbox.benchmarks.outbox.Deployment.plain;
import static io.cdioutbox.benchmarks.outbox.Overheads.HANDLERS;

import io.cdioutbox.benchmarks.Workload.Measure;
import io.cdioutbox.benchmarks.outbox.Aggregates;
import io.cdioutbox.benchmarks.outbox.CdiOutbox;
import io.cdioutbox.benchmarks.outbox.Checkout.Firing;
import io.cdioutbox.benchmarks.outbox.Conditions;
import io.cdioutbox.benchmarks.outbox.DashboardCalls;
import io.cdioutbox.benchmarks.outbox.Deployment;
import io.cdioutbox.benchmarks.outbox.Handlers;
import io.cdioutbox.benchmarks.outbox.InlineObservers;
import io.cdioutbox.benchmarks.outbox.ManyHandlers;
import io.cdioutbox.benchmarks.outbox.NamedEvents;
import io.cdioutbox.benchmarks.outbox.Observed;
import io.cdioutbox.benchmarks.outbox.Overheads;
import io.cdioutbox.benchmarks.outbox.PastEvents;
import io.cdioutbox.benchmarks.outbox.Stores;
import io.cdioutbox.benchmarks.trial.Contender;
import io.cdioutbox.benchmarks.trial.Load;
import io.cdioutbox.benchmarks.trial.Measures;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Every workload with its targets, in the order in which they run. */
final class Workloads {
    private static final List<Product> PEERS = List.of(DB_SCHEDULER, Product.GRUELBOX, NAMASTACK, MODULITH);
    private static final List<Product> ATOMIC = List.of(DB_SCHEDULER_ATOMIC);
    private static final List<Product> AXON = List.of(Product.AXON);
    private static final List<Product> ORDERED_PEERS = List.of(NAMASTACK);
    private static final List<Product> GRUELBOX = List.of(Product.GRUELBOX);
    private static final List<Product> BARE = List.of(Product.BARE);

    /** The peers that cannot share a transaction among events, where the handler writes. */
    private static final List<Product> UNSHARED = both(PEERS, ATOMIC);

    private static final Load CALL = Load.of(Load.Work.CALL);
    private static final Load WRITE = Load.of(Load.Work.WRITE);
    private static final Load SHARED = WRITE.sharing(32);
    private static final Load BATCH = Load.of(Load.Work.WRITE_BATCH);

    /** Each run deploys anew, and with many handlers the JIT would still be at work in a short one. */
    private static final Duration LONG_RUN = Duration.ofSeconds(4);

    /** How many times its early value a figure may be at the end of a steady load, and yet count as flat. */
    private static final double FLAT = 1.5;

    private final Map<String, List<Workload>> groups = new LinkedHashMap<>();
    private List<Workload> group = new ArrayList<>();

    Workloads() {
        group("main", this::main);
        group("conditions", this::conditions);
        group("distant", this::distant);
        group("inputs", this::inputs);
        group("features", this::features);
        group("stores", this::stores);
        group("names", this::names);
        group("erasing", this::erasing);
        group("pacing", this::pacing);
        group("domain", this::domain);
        group("overheads", this::overheads);
        group("mariadb", () -> onAnotherDatabase(Load.Database.MARIADB));
        group("mysql", () -> onAnotherDatabase(Load.Database.MYSQL));
        group("servers", () -> List.of("wildfly", "payara", "liberty").forEach(this::insideServer));
        group("steady", this::steady);
    }

    private void main() {
        add("drain", "empty a backlog; the handler only calls out", CALL, Measures::drain)
                .atLeast(15, PEERS)
                .beside(BARE);
        add("drain-write", "empty a backlog; the handler inserts a row", WRITE, Measures::drain)
                .atLeast(0.9, BARE)
                .atLeast(1.2, ATOMIC)
                .beside(PEERS)
                .beside(AXON);
        add("drain-shared", "as drain-write, 32 events to a transaction", SHARED, Measures::drain)
                .atLeastUnshared(5, UNSHARED, named("drain-write"))
                .atLeast(2, AXON);
        add("drain-batch", "as drain-write, with a Batch handler", BATCH, Measures::drain)
                .atLeast(2, AXON)
                .atLeast(0.9, BARE)
                .atLeastUnshared(0, UNSHARED, named("drain-write"));
        add("drain-keyed", "as drain-write, in order on 1,000 keys", WRITE.keys(1000), Measures::drain)
                .atLeast(2, ORDERED_PEERS)
                .atLeast(0.85, named("drain-write"))
                .beside(AXON);
        add("drain-shared-keyed", "as drain-keyed, 32 to a transaction", SHARED.keys(1000), Measures::drain)
                .atLeastUnshared(5, ORDERED_PEERS, named("drain-keyed"))
                .atLeast(2, AXON);
        add("drain-fifo", "as drain-batch, all in one order", BATCH.keys(1), Measures::drain)
                .atLeast(2, AXON)
                .atLeast(0, ORDERED_PEERS);
        add("live", "8 producers; the handler only calls out", CALL, Measures::live)
                .atLeast(0.85, BARE)
                .atLeast(1.5, PEERS);
        add("live-write", "8 producers; the handler inserts a row", WRITE, Measures::live)
                .atLeast(0.9, BARE)
                .atLeast(1, both(UNSHARED, AXON));
        add("live-shared", "as live-write, up to 32 to a transaction", SHARED, Measures::live)
                .atLeastUnshared(1.5, UNSHARED, named("live-write"))
                .atLeast(1.5, AXON);
        add("live-bulk", "as live, 100 events in each transaction", CALL.perTransaction(100), Measures::live)
                .atLeast(6, PEERS)
                .beside(BARE);
        add("latency", "from transaction to handler, at 400 events a second", CALL.forLatency(), Measures::latency)
                .atLeast("-p50", 1, PEERS)
                .atLeast("-p99", 1, PEERS)
                .beside(BARE);
        Deployment twoNodes = plain(CALL).firedRemotely();
        own("latency-remote", "fired on one node, handled on another", CALL.forLatency(), twoNodes, Measures::latency)
                .atMost("-p99", 25);
        group.forEach(workload -> workload.runs(5, Duration.ofSeconds(5)));
    }

    private void conditions() {
        Workload small = add("backlog-30k", "drain-write from a backlog of 30,000", WRITE, Measures::drain)
                .events(30_000);
        own("backlog-million", "drain-write from a backlog of a million", WRITE, Conditions::largeBacklog)
                .once()
                .atLeast(0.9, small);
        own("million-blocked", "a million behind a failing key", WRITE.keys(1000), Conditions::behindFailingKey)
                .once()
                .atLeast(0.8, named("drain-keyed"));
        Deployment patient = plain(WRITE).setting("outbox.retry.initial-delay", "10m");
        own("million-retrying", "a million waiting for a retry", WRITE, patient, Conditions::besideRetries)
                .once()
                .atLeast(0.8, named("drain-write"));
        own("million-delayed", "a million delayed", WRITE, Conditions::besideDelayed)
                .once()
                .atLeast(0.8, named("drain-write"));
        own("open-transaction", "live-write beside an open transaction", WRITE, Conditions::openTransaction)
                .once()
                .atLeast(0.5, named("live-write"));
        Workload dashboard = own(
                        "dashboard", "an operator's calls on a million rows", WRITE.keys(1000), DashboardCalls::time)
                .once();
        DashboardCalls.NAMES.forEach(call -> dashboard.atMost("-" + call, 500));

        Workload medium = add("payload-10k", "live-write with 10 KB events", WRITE.payloadSize(10_000), Measures::live)
                .atLeast(240 / 10_000.0, named("live-write"));
        add("payload-100k", "live-write with 100 KB events", WRITE.payloadSize(100_000), Measures::live)
                .atLeast(0.1, medium);
        Workload few = own("handlers-20", "live-write spread over 20 handlers", WRITE, handlers(20), Measures::live)
                .runs(3, LONG_RUN)
                .atLeastControl(0.9, liveWrite("live-beside-20"));
        own("handlers-200", "live-write spread over 200 handlers", WRITE, handlers(HANDLERS), Measures::live)
                .atLeast(0.8, few)
                .runs(3, LONG_RUN)
                .atLeastControl(0.9, liveWrite("live-beside-200"));
        Deployment five = Deployment.of(application -> application.beans(ManyHandlers.sharing(5)));
        own("fan-out-5", "live-write, 5 handlers an event", WRITE, five, (trial, on) -> Measures.live(trial, on, 5))
                .atLeast(0.2, named("live-write"));
    }

    /** Namastack and Modulith make more round trips for each event than db-scheduler, so they are left out. */
    private void distant() {
        List<Product> peers = List.of(DB_SCHEDULER, Product.GRUELBOX);
        add("distant-drain", "drain, 1 ms from the database", CALL.atDistance(), Measures::drain)
                .atLeast(15, peers);
        add("distant-drain-write", "drain-write, 1 ms from the database", WRITE.atDistance(), Measures::drain)
                .atLeast(0.9, BARE)
                .atLeast(1.6, GRUELBOX)
                .beside(both(peers, ATOMIC));
        add("distant-drain-shared", "drain-shared, 1 ms from the database", SHARED.atDistance(), Measures::drain)
                .atLeastUnshared(2.5, both(peers, ATOMIC), named("distant-drain-write"))
                .atLeast(0, AXON);
        add("distant-live", "live, 1 ms from the database", CALL.atDistance(), Measures::live)
                .atLeast(1.5, peers);
    }

    private void inputs() {
        Workload keyed = named("drain-keyed");
        add("keys-10", "drain-keyed on 10 keys", WRITE.keys(10), Measures::drain)
                .against(keyed);
        add("keys-10k", "drain-keyed on 10,000 keys", WRITE.keys(10_000), Measures::drain)
                .against(keyed);
        add("keys-skewed", "drain-keyed, Zipf's law on 1,000 keys", WRITE.skewedKeys(1000), Measures::drain)
                .against(keyed);
        Deployment slow = Deployment.of(Handlers.Slow.class).setting("outbox.concurrency", "200");
        own(
                "slow-handlers",
                "200 handlers at once of 20 ms each: 10,000 a second at best",
                CALL,
                slow,
                Measures::drain);
        Load load = WRITE.keys(1000);
        own("three-nodes", "drain-keyed on three nodes", load, plain(load).workers(3), Measures::drain)
                .against(keyed);
    }

    private void features() {
        Workload fire = add("fire", "the producers of live alone", CALL, Measures::fire);
        Deployment withIds = Deployment.of(Handlers.Paying.class).firing(Firing.WITH_ID);
        Workload ids = own("fire-id", "fire with @EventId", CALL, withIds, Measures::fire)
                .against(fire);
        own("fire-id-million", "fire-id against a million kept ids", CALL, withIds, Conditions::keptIds)
                .once()
                .atLeast(0.8, ids)
                .against(fire);
        Deployment withOptions = Deployment.of(Handlers.CallingByKey.class).firing(Firing.WITH_OPTIONS);
        own("fire-options", "Outbox.event with key, occurredAt and onlyFor", CALL, withOptions, Measures::fire)
                .against(fire);
        own("fire-delayed", "Outbox.event with notBefore", CALL, plain(CALL).firing(Firing.DELAYED), Measures::fire)
                .against(fire);
        Deployment tenants = Deployment.of(Handlers.Calling.class, Handlers.Tenants.class);
        own("fire-context", "fire with a ContextPropagator", CALL, tenants, Measures::fire)
                .against(fire);
        own("drain-context", "drain with a ContextPropagator", CALL, tenants, Measures::drain)
                .against(named("drain"));
        Deployment observed =
                Deployment.of(Handlers.Writing.class, Observed.class).firing(Observed::fireInTrace);
        own("live-telemetry", "live-write with spans and metrics", WRITE, observed, Measures::live)
                .atLeastControl(0.95, Workload.of("live-no-telemetry", "live-write", WRITE, Measures::live));
        Deployment invoices = Deployment.of(Handlers.Invoicing.class).firing(Firing.INVOICE);
        own("drain-upcast", "drain through an Upcaster", CALL, invoices, Conditions::upcast)
                .against(named("drain"));
        Deployment history = plain(WRITE).setting("outbox.history.enabled", "true");
        own("drain-history", "drain-write with history on", WRITE, history, Measures::drain)
                .atLeastControl(0, Workload.of("drain-no-history", "drain-write", WRITE, Measures::drain));
    }

    private void stores() {
        own("second-store", "live-write in a second store", WRITE, Stores.secondStore(), Measures::live)
                .atLeastControl(0.9, Workload.of("one-store", "live-write", WRITE, Measures::live));
        own("tenants-200", "live-write for a tenant, beside 200 idle ones", WRITE, Stores.manyTenants(), Measures::live)
                .atLeastControl(0.9, Workload.of("no-tenants", "live-write", WRITE, Measures::live));
        own("live-across", "live-write, handled in another store", WRITE, Stores.crossing(), Measures::live)
                .against(named("live-write"));
        Workload plain = add("backlog-1k", "drain-write from a backlog of 1,000", WRITE, Measures::drain)
                .events(1000);
        own("across-1k", "backlog-1k, handled in another store", WRITE, Stores.crossing(), Measures::drain)
                .events(1000)
                .against(plain);
        own(
                        "across-million",
                        "backlog-million, handled in another store",
                        WRITE,
                        Stores.crossing(),
                        Conditions::crossingBacklog)
                .once()
                .against(named("backlog-million"));
    }

    private void names() {
        int few = NamedEvents.COUNT;
        Workload fire =
                add("fire-1k", "fire, for 1,000 events", CALL, Measures::fire).events(few);
        Workload replace = own(
                        "replace-1k",
                        "replacing, beside 1,000 timeouts",
                        CALL,
                        (trial, on) -> NamedEvents.replace(trial, on, few))
                .once()
                .events(few)
                .against(fire);
        own(
                        "replace-million",
                        "the same beside a million",
                        CALL,
                        (trial, on) -> NamedEvents.replace(
                                trial, on, Math.max(few, trial.size().backlog())))
                .once()
                .events(few)
                .against(replace)
                .against(fire);
        Workload cancel = own(
                        "cancel-1k",
                        "cancel, beside 1,000 timeouts",
                        CALL,
                        (trial, on) -> NamedEvents.cancel(trial, on, few))
                .once()
                .events(few)
                .against(fire);
        own(
                        "cancel-million",
                        "the same beside a million",
                        CALL,
                        (trial, on) -> NamedEvents.cancel(
                                trial, on, Math.max(few, trial.size().backlog())))
                .once()
                .events(few)
                .against(cancel)
                .against(fire);
        own("drain-named", "drain-write of events that have names", WRITE, NamedEvents::drain)
                .against(named("drain-write"));
    }

    private void erasing() {
        own("erase-1k", "erase ten events beside 1,000 others", CALL, (trial, on) -> PastEvents.erase(trial, on, 1000))
                .once();
        own(
                        "erase-million",
                        "the same beside a million",
                        CALL,
                        (trial, on) -> PastEvents.erase(trial, on, trial.size().backlog()))
                .once();
        own("replay-100k", "replayTo of a history of 100,000", CALL.keys(1000), PastEvents::replay)
                .once();
    }

    private void pacing() {
        own("drain-rate", "drain at rate = 1000/s", CALL, Deployment.of(Handlers.CallingAtRate.class), Measures::drain)
                .events(3000);
    }

    private void domain() {
        Workload fired = add(new Workload(
                "entities-fire",
                "10,000 entities saved and events fired in one transaction",
                CALL,
                (trial, product) -> Aggregates.fire(trial, 10_000)));
        Workload small = add(new Workload(
                "aggregates-1k",
                "1,000 aggregates that raise an event, in one transaction",
                CALL,
                (trial, product) -> Aggregates.raise(trial, 1000)));
        add(new Workload("aggregates-10k", "10,000 of them", CALL, (trial, product) -> Aggregates.raise(trial, 10_000)))
                .atLeast(0.8, small)
                .against(fired);
        Workload plain = add(new Workload(
                "after-success",
                "a transaction that fires to a plain AFTER_SUCCESS observer",
                CALL,
                (trial, product) -> InlineObservers.afterSuccess(trial)));
        add(new Workload(
                        "inline",
                        "the same to an @Inline observer",
                        CALL,
                        (trial, product) -> InlineObservers.inline(trial)))
                .against(plain);
        add(new Workload(
                        "inline-parallel",
                        "the same to two of them, in parallel mode",
                        CALL,
                        (trial, product) -> InlineObservers.parallel(trial)))
                .against(plain);
    }

    private void overheads() {
        Workload weld = add(new Workload(
                "plain-cdi",
                "fire to a plain observer, with no outbox deployed",
                CALL,
                (trial, product) -> Overheads.plainFireWithoutOutbox(trial)));
        add(new Workload(
                        "plain-observer",
                        "the same with the outbox deployed",
                        CALL,
                        (trial, product) -> Overheads.plainFire(trial)))
                .atLeast(0.9, weld);
        add(new Workload(
                        "deployment",
                        "time added by 200 handlers",
                        WRITE,
                        (trial, product) -> Overheads.deployment(trial)))
                .atMost("", 300);
        own(
                        "idle",
                        "an idle node with 200 handlers",
                        WRITE,
                        handlers(HANDLERS),
                        (trial, system) -> Overheads.idle(trial))
                .once()
                .atMost("", 3);
    }

    private void onAnotherDatabase(Load.Database database) {
        String prefix = database.name().toLowerCase(Locale.ROOT) + "-";
        add(prefix + "drain", "as drain", CALL.on(database), Measures::drain)
                .atLeast(0.8, BARE)
                .atLeast(10, List.of(DB_SCHEDULER));
        add(prefix + "drain-write", "as drain-write", WRITE.on(database), Measures::drain)
                .atLeast(0.8, BARE);
        add(prefix + "live-write", "as live-write", WRITE.on(database), Measures::live)
                .atLeast(0.8, BARE);
    }

    private void insideServer(String server) {
        Workload plain = add(Workload.inside(server, "drain-write", WRITE)).atLeast(0.9, BARE);
        add(Workload.inside(server, "drain-shared", SHARED)).atLeastUnshared(3, BARE, plain);
        add(Workload.inside(server, "live-write", WRITE)).atLeast(0.9, BARE);
    }

    private void steady() {
        Load load = WRITE.forLatency();
        own("steady-plain", "live-write at 70% of its rate", load, Conditions::steady);
        own(
                "steady-snapshot",
                "the same, with a snapshot held for half the time",
                load,
                Conditions::steadyBesideSnapshot);
        group.forEach(workload -> workload.steady()
                .atMost("-p50-growth", FLAT)
                .atMost("-p99-growth", FLAT)
                .atMost("-size-growth", FLAT));
    }

    private static Workload liveWrite(String name) {
        return Workload.of(name, "live-write", WRITE, Measures::live).runs(3, LONG_RUN);
    }

    private static List<Product> both(List<Product> some, List<Product> others) {
        return Stream.concat(some.stream(), others.stream()).toList();
    }

    private static Deployment handlers(int count) {
        return Deployment.of(application -> application.beans(ManyHandlers.routed(count, true)))
                .firing(Firing.routed(count));
    }

    List<Workload> all() {
        return groups.values().stream().flatMap(List::stream).toList();
    }

    List<Workload> allWithControls() {
        return all().stream()
                .flatMap(workload -> Stream.concat(Stream.ofNullable(workload.control), Stream.of(workload)))
                .toList();
    }

    Map<String, List<Workload>> groups() {
        return groups;
    }

    /** The workload that gives a figure, such as {@code latency} for {@code latency-p99}. */
    Optional<Workload> giving(String figure) {
        return allWithControls().stream()
                .filter(workload -> (figure + "-").startsWith(workload.name + "-"))
                .max(Comparator.comparing(workload -> workload.name.length()));
    }

    /** The workloads with these names or in these groups. */
    List<Workload> select(List<String> names) {
        List<Workload> chosen = names.stream()
                .flatMap(name -> (groups.containsKey(name) ? groups.get(name) : List.of(named(name))).stream())
                .toList();
        return all().stream().filter(chosen::contains).toList();
    }

    Workload named(String name) {
        return allWithControls().stream()
                .filter(workload -> workload.name.equals(name))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException(
                        "There is no workload " + name + ". The groups and their workloads are " + groups));
    }

    private void group(String name, Runnable members) {
        group = new ArrayList<>();
        groups.put(name, group);
        members.run();
    }

    private Workload add(Workload workload) {
        group.add(workload);
        return workload;
    }

    private Workload add(String name, String description, Load load, Measure<Contender> measure) {
        return add(Workload.of(name, description, load, measure));
    }

    private Workload own(String name, String description, Load load, Measure<CdiOutbox> measure) {
        return own(name, description, load, plain(load), measure);
    }

    private Workload own(String name, String description, Load load, Deployment deployed, Measure<CdiOutbox> measure) {
        return add(Workload.of(name, description, load, deployed, measure));
    }
}
