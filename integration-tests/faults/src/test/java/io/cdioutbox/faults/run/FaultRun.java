package io.cdioutbox.faults.run;

import static io.cdioutbox.faults.Patience.eventually;

import io.cdioutbox.databases.DatabaseServer;
import io.cdioutbox.databases.Databases;
import io.cdioutbox.databases.ReplicatedPostgres;
import io.cdioutbox.databases.TcpProxy;
import io.cdioutbox.databases.TestDatabase;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;

/**
 * Three JVMs fire and handle events while faults strike them and their two databases. The seed fixes the faults, their
 * victims and the clocks; what each fault interrupts is up to the machine.
 */
public final class FaultRun {
    enum Fault {
        KILL,
        FREEZE,
        FREEZE_IN_HANDLER,
        FREEZE_BEFORE_RECEIPTS,
        FREEZE_WITH_RECEIPTS,
        STOP,
        DROP_CONNECTIONS,
        SILENCE_CONNECTION,
        CRASH_DATABASE,
        DROP_BILLING_CONNECTIONS,
        CRASH_BILLING,
        PROMOTE_STANDBY
    }

    /** Faults are dealt from shuffled decks of these, so that a short run meets every kind. */
    static final List<Fault> DECK = List.of(
            Fault.KILL,
            Fault.KILL,
            Fault.FREEZE,
            Fault.FREEZE_IN_HANDLER,
            Fault.FREEZE_IN_HANDLER,
            Fault.FREEZE_BEFORE_RECEIPTS,
            Fault.FREEZE_WITH_RECEIPTS,
            Fault.STOP,
            Fault.DROP_BILLING_CONNECTIONS,
            Fault.CRASH_BILLING,
            Fault.DROP_CONNECTIONS,
            Fault.DROP_CONNECTIONS,
            Fault.SILENCE_CONNECTION,
            Fault.CRASH_DATABASE,
            Fault.PROMOTE_STANDBY);

    /**
     * A read, an acknowledgement or a retry, and a heartbeat. The application's own transactions have no timeout to
     * test, and on MySQL they contain a DELETE of the outbox's.
     */
    private static final List<String> SILENCED_REQUESTS = List.of("SELECT delivery_id", "AND revision =", "expires_at");

    private static final Map<Fault, Ambush.Place> AMBUSHES = Map.of(
            Fault.FREEZE_IN_HANDLER, Ambush.Place.HANDLER,
            Fault.FREEZE_BEFORE_RECEIPTS, Ambush.Place.BEFORE_RECEIPTS,
            Fault.FREEZE_WITH_RECEIPTS, Ambush.Place.WITH_RECEIPTS);

    private final DatabaseServer server;
    private final TestDatabase database;
    private final Books books;
    private final DatabaseServer billingServer;
    private final TestDatabase billing;
    private final Books invoices;
    private final LostCommits lostCommits = new LostCommits();
    private final Random random;
    private final long begun = System.nanoTime();

    FaultRun(DatabaseServer server, DatabaseServer billingServer, long seed) {
        this.server = server;
        database = server.create();
        books = Books.create(database);
        this.billingServer = billingServer;
        billing = billingServer.create();
        invoices = Books.create(billing);
        random = new Random(seed);
    }

    /** Takes the database, the number of events, the number of faults, the seed and the second database. */
    public static void main(String[] arguments) {
        Verdict verdict;
        try (DatabaseServer server = start(arguments[0]);
                DatabaseServer billing = start(arguments[4])) {
            verdict = new FaultRun(server, billing, Long.parseLong(arguments[3]))
                    .run(Integer.parseInt(arguments[1]), Integer.parseInt(arguments[2]));
        }
        System.exit(verdict.breaches().isEmpty() ? 0 : 1);
    }

    private static DatabaseServer start(String name) {
        return switch (name) {
            case "postgresql" -> new ReplicatedPostgres();
            case "mysql" -> Databases.mysql();
            case "mariadb" -> Databases.mariadb();
            default -> throw new IllegalArgumentException(name + " is none of postgresql, mysql and mariadb");
        };
    }

    Verdict run(int events, int faults) {
        List<Fault> plan = deal(faults);
        int slice = events / faults;
        try (var network = new TcpProxy(server.port());
                var fleet = new Fleet(database.at(network.port()), billing, random)) {
            // A node is up before the tables are there, if the database is slow.
            eventually().ignoreExceptions().until(() -> backlog() == 0);
            for (int i = 0; i < faults; i++) {
                int victim = fleet.nextVictim();
                // Firing is faster than handling. Unchecked, it would leave most events to a drain without faults.
                eventually().until(() -> backlog() <= slice);
                long allowed = (i + 1L) * events / faults;
                if (plan.get(i) == Fault.PROMOTE_STANDBY) {
                    lostCommits.startStandby((ReplicatedPostgres) server, database);
                }
                if (plan.get(i) == Fault.SILENCE_CONNECTION) {
                    var silenced = network.silenceAt(SILENCED_REQUESTS.get(random.nextInt(SILENCED_REQUESTS.size())));
                    books.allow(allowed);
                    eventually().until(() -> silenced.isDone() || isDrained());
                } else if (AMBUSHES.containsKey(plan.get(i))) {
                    Ambush ambush = fleet.ambushFor(victim, AMBUSHES.get(plan.get(i)));
                    ambush.lay();
                    books.allow(allowed);
                    eventually().until(() -> ambush.isSprung() || isDrained());
                    if (!ambush.isSprung()) {
                        say("the node ran out of work before it came to the ambush");
                    }
                } else {
                    books.allow(allowed);
                    long moment = allowed - (long) (slice * random.nextDouble(0.1, 0.7));
                    eventually().until(() -> books.fired() >= moment);
                }
                say("fault %d of %d: %s, with %,d rows waiting".formatted(i + 1, faults, plan.get(i), backlog()));
                strike(plan.get(i), fleet, victim, network);
            }
            eventually().until(this::isDrained);
            fleet.stopAll();
        }
        List<Books.Write> writes = Stream.concat(books.writes().stream(), invoices.writes().stream())
                .toList();
        Verdict verdict = Verdict.of(books.firings(), writes, lostCommits.firings(), lostCommits.writes());
        say(lostCommits.describe());
        say(verdict.describe());
        return verdict;
    }

    private void strike(Fault fault, Fleet fleet, int victim, TcpProxy network) {
        switch (fault) {
            case KILL -> fleet.kill(victim);
            case FREEZE ->
                fleet.freeze(
                        victim,
                        BusyNode.LEASE.multipliedBy(random.nextInt(3, 13)).dividedBy(4));
            case FREEZE_IN_HANDLER, FREEZE_BEFORE_RECEIPTS, FREEZE_WITH_RECEIPTS ->
                fleet.freeze(victim, BusyNode.LEASE.multipliedBy(3));
            case STOP -> fleet.stop(victim);
            case DROP_CONNECTIONS -> server.dropConnections();
            case CRASH_DATABASE -> server.restart();
            case DROP_BILLING_CONNECTIONS -> billingServer.dropConnections();
            case CRASH_BILLING -> billingServer.restart();
            case PROMOTE_STANDBY -> lostCommits.promoteStandby((ReplicatedPostgres) server, database);
            // A later kill would hide a node that waits for ever.
            case SILENCE_CONNECTION -> eventually().until(() -> !network.keepsAClientWaiting());
        }
    }

    private List<Fault> deal(int faults) {
        var plan = new ArrayList<Fault>();
        while (plan.size() < faults) {
            var deck = new ArrayList<>(DECK);
            Collections.shuffle(deck, random);
            plan.addAll(deck);
        }
        if (!(server instanceof ReplicatedPostgres)) {
            Collections.replaceAll(plan, Fault.PROMOTE_STANDBY, Fault.CRASH_DATABASE);
        }
        return plan;
    }

    private boolean isDrained() {
        return books.openStreams().isEmpty() && backlog() == 0;
    }

    /** Only the pace comes from the outbox's tables, never the verdict. The source is counted first, so no row is missed. */
    private long backlog() {
        String count = "SELECT COUNT(*) FROM outbox_delivery";
        return books.sql().number(count) + invoices.sql().number(count);
    }

    private void say(String text) {
        System.out.printf(
                "%4d s  %s%n", Duration.ofNanos(System.nanoTime() - begun).toSeconds(), text);
    }
}
