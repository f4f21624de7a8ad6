package io.cdioutbox.faults.cluster;

import static io.cdioutbox.faults.Patience.eventually;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.cdioutbox.Statistics;
import io.cdioutbox.databases.DatabaseServer;
import io.cdioutbox.databases.TestDatabase;
import io.cdioutbox.faults.NodeProcess;
import io.cdioutbox.faults.Program;
import io.cdioutbox.faults.Sql;
import io.cdioutbox.testing.Application;
import io.cdioutbox.testing.OutboxNode;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.stream.Stream;

/** A new database with a {@link Journal}, and the nodes that one test starts on it. */
final class Cluster implements AutoCloseable {
    static final Duration LEASE = Duration.ofSeconds(2);

    private static final Map<String, String> BRISK = Map.of(
            "outbox.lease-duration", LEASE.toString(),
            "outbox.poll-interval", "200ms",
            "outbox.retry.initial-delay", "50ms",
            "outbox.retry.max-delay", "200ms");

    final TestDatabase database;

    private final Map<String, String> settings;
    private final Deque<AutoCloseable> members = new ConcurrentLinkedDeque<>();

    private Cluster(DatabaseServer server, Map<String, String> settings) {
        this.settings = settings;
        database = server.create();
        Journal.create(database);
    }

    /** With short leases, polls and retries. */
    static Cluster on(DatabaseServer server) {
        return new Cluster(server, BRISK);
    }

    /** With the defaults, apart from these settings. */
    static Cluster on(DatabaseServer server, Map<String, String> settings) {
        return new Cluster(server, settings);
    }

    /** The application as a {@link Program} runs it, under the name that {@link #launch} gave. */
    static Application launched(Application application) {
        return named(System.getProperty("node"), application);
    }

    private static Application named(String name, Application application) {
        return application.beans(Journal.class).bean(Journal.Author.class, new Journal.Author(name));
    }

    /** Starts a node in this JVM. */
    OutboxNode start(String name, Application application) {
        return start(name, application, database);
    }

    /** As {@link #start(String, Application)}, with another way to the database. */
    OutboxNode start(String name, Application application, TestDatabase address) {
        settings.forEach(application::setting);
        var node =
                OutboxNode.start(named(name, application).database(address.url(), address.user(), address.password()));
        members.push(node);
        return node;
    }

    /** Starts a node of {@link Notes} that only fires. */
    OutboxNode startWithoutWorker() {
        return start("firing", Notes.application().setting("outbox.worker.enabled", "false"));
    }

    /** Starts a node in a JVM of its own, and does not wait for it. */
    NodeProcess launch(String name, Class<? extends Program> program, String... jvmOptions) {
        var options = new ArrayList<>(List.of(jvmOptions));
        options.add("-Dnode=" + name);
        settings.forEach((key, value) -> options.add("-D" + key + "=" + value));
        var node = new NodeProcess(program, database, options);
        members.push(node);
        return node;
    }

    List<Journal.Line> journal() {
        return Journal.read(database);
    }

    void awaitDrained() {
        eventually().until(() -> Sql.on(database).number("SELECT COUNT(*) FROM outbox_delivery") == 0);
    }

    /** Waits until nothing is left, and asserts that each note was written once, in the order of its key. */
    void assertDelivered(List<Note> notes) {
        awaitDrained();
        assertOnceAndInOrder(journal().stream(), notes);
    }

    static void assertOnceAndInOrder(Stream<Journal.Line> lines, List<Note> notes) {
        assertThat(lines.map(Journal.Line::note).collect(groupingBy(Note::key)))
                .isEqualTo(notes.stream().collect(groupingBy(Note::key)));
    }

    static void awaitShared(OutboxNode observer, String queue, int workers) {
        eventually().untilAsserted(() -> assertShared(observer, queue, workers));
    }

    /** Asserts that so many nodes own the whole queue between them, and none much more than its even part. */
    static void assertShared(OutboxNode observer, String queue, int workers) {
        List<Double> shares = observer.outbox().statistics().nodes().stream()
                .filter(Statistics.Node::worker)
                .map(node -> node.shares().getOrDefault(queue, 0.0))
                .toList();
        assertThat(shares).hasSize(workers).allMatch(share -> share > 0 && share < 1.0 / workers + 0.02);
        assertThat(shares.stream().mapToDouble(share -> share).sum()).isCloseTo(1, within(1e-9));
    }

    @Override
    public void close() throws Exception {
        for (AutoCloseable member : members) {
            member.close();
        }
    }
}
