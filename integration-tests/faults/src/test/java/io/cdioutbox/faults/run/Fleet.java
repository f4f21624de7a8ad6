package io.cdioutbox.faults.run;

import static io.cdioutbox.faults.Patience.eventually;

import io.cdioutbox.databases.TestDatabase;
import io.cdioutbox.faults.NodeProcess;
import io.cdioutbox.faults.ShiftedClock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/** The JVMs of a fault run. One that ends is replaced, by one with another wrong clock. */
final class Fleet implements AutoCloseable {
    private static final int SIZE = 3;
    private static final List<String> ZONES =
            List.of("UTC", "America/St_Johns", "Europe/Berlin", "Asia/Kathmandu", "Pacific/Kiritimati");
    private static final List<Duration> SHIFTS =
            List.of(Duration.ofMinutes(-5), Duration.ofMinutes(5), Duration.ofHours(-30), Duration.ofHours(30));

    private final TestDatabase database;
    private final TestDatabase billing;
    private final Random random;
    private final List<NodeProcess> nodes = new ArrayList<>();

    /** For each place, the end of its latest freeze. */
    private final List<CompletableFuture<Void>> thaws = new ArrayList<>();

    Fleet(TestDatabase database, TestDatabase billing, Random random) {
        this.billing = billing;
        this.database = database;
        this.random = random;
        for (int place = 0; place < SIZE; place++) {
            nodes.add(launch(place));
            thaws.add(CompletableFuture.completedFuture(null));
        }
    }

    /** Chooses a node, and waits until it is at work. Others may still be frozen or starting. */
    int nextVictim() {
        int place = random.nextInt(SIZE);
        awaitAtWork(place);
        return place;
    }

    Ambush ambushFor(int place, Ambush.Place where) {
        return new Ambush(nodes.get(place).pid(), where);
    }

    void kill(int place) {
        replace(place, NodeProcess::kill);
    }

    void stop(int place) {
        replace(place, Fleet::stopCleanly);
    }

    void freeze(int place, Duration time) {
        NodeProcess node = nodes.get(place);
        node.freeze();
        var later = CompletableFuture.delayedExecutor(time.toMillis(), TimeUnit.MILLISECONDS);
        thaws.set(place, CompletableFuture.runAsync(node::thaw, later));
    }

    /** Stops every node, so that whatever a frozen one still had to write is written. */
    void stopAll() {
        for (int place = 0; place < SIZE; place++) {
            awaitAtWork(place);
            stopCleanly(nodes.get(place));
        }
    }

    @Override
    public void close() {
        nodes.forEach(NodeProcess::close);
    }

    private void awaitAtWork(int place) {
        eventually().until(thaws.get(place)::isDone);
        thaws.get(place).join();
        if (!nodes.get(place).awaitUp().isAlive()) {
            throw new IllegalStateException("A node ended by itself: see target/nodes");
        }
    }

    private void replace(int place, Consumer<NodeProcess> ending) {
        ending.accept(nodes.get(place));
        nodes.set(place, launch(place));
    }

    private static void stopCleanly(NodeProcess node) {
        node.beginToStop();
        if (node.awaitExit() != 0) {
            throw new IllegalStateException("A node did not stop cleanly: see target/nodes");
        }
    }

    /** One node sends the text of every statement, so that any of them can be silenced. */
    private NodeProcess launch(int place) {
        var options = new ArrayList<>(ShiftedClock.options(oneOf(SHIFTS), oneOf(ZONES)));
        options.add("-Dseed=" + random.nextLong());
        options.add("-Dbilling.url=" + billing.url());
        options.add("-Dbilling.user=" + billing.user());
        options.add("-Dbilling.password=" + billing.password());
        return new NodeProcess(BusyNode.class, place == 0 ? database.unprepared() : database, options);
    }

    private <T> T oneOf(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
