package io.cdioutbox.benchmarks.outbox;

import io.cdioutbox.Outbox;
import io.cdioutbox.Statistics;
import io.cdioutbox.Store;
import io.cdioutbox.StoreId;
import io.cdioutbox.benchmarks.trial.Contender;
import io.cdioutbox.benchmarks.trial.Order;
import io.cdioutbox.benchmarks.trial.Trial;
import io.cdioutbox.testing.Application;
import io.cdioutbox.testing.OutboxNode;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import javax.sql.DataSource;

/** cdi-outbox on Weld, Narayana and Agroal. */
public final class CdiOutbox implements Contender {
    private static final int FIRED_FOR_A_BACKLOG = 2000;

    private final Trial trial;
    private final Deployment deployment;
    private final List<OutboxNode> nodes = new ArrayList<>();
    private final Checkout checkout;
    private final List<String> queues;
    private final List<String> tables;

    /** The rows up to this id were there before the backlog, and are not meant to be delivered. */
    private long lastIdBefore;

    public CdiOutbox(Trial trial, Deployment deployment) throws Exception {
        this.trial = trial;
        this.deployment = deployment;
        try {
            if (deployment.remote()) {
                start(deployment.setting("outbox.worker.enabled", "false").application(trial));
            }
            for (int node = 0; node < deployment.workers(); node++) {
                start(deployment.application(trial));
            }
            checkout = nodes.get(0).bean(Checkout.class);
            checkout.writeTo(poolOf(nodes.get(0), deployment.store()));
            queues = outbox().statistics().queues().stream()
                    .map(Statistics.Queue::name)
                    .toList();
            tables = StoredRows.eventTables(trial);
            Trial.await("the nodes to share out the queues", () -> isSettled(outbox().statistics()));
            if (deployment.remote()) {
                // Nodes signal once their heartbeats, a second apart, have shown them each other. No API tells when.
                Thread.sleep(2000);
            }
        } catch (Exception e) {
            close();
            throw e;
        }
    }

    private void start(Application application) throws SQLException {
        OutboxNode node = OutboxNode.start(application);
        nodes.add(node);
        Stores.awaitTables(node.outbox().in(deployment.store()));
        for (StoreId store : node.outbox().stores()) {
            if (!store.tenant() || store.equals(deployment.store())) {
                Trial.prime(poolOf(node, store));
            }
        }
    }

    private static DataSource poolOf(OutboxNode node, StoreId store) {
        return store.tenant()
                ? node.tenants().dataSource(store.name())
                : node.bean(DataSource.class, Store.Literal.of(store.name()));
    }

    /** Whether each queue is owned in full, and each worker has its part of the work. */
    private boolean isSettled(Statistics statistics) {
        List<Double> owned = statistics.nodes().stream()
                .filter(Statistics.Node::worker)
                .map(node -> node.shares().values().stream().reduce(0.0, Double::sum))
                .toList();
        return owned.size() == deployment.workers()
                && owned.stream().allMatch(part -> part > 0.8 * queues.size() / owned.size())
                && owned.stream().reduce(0.0, Double::sum) > queues.size() - 0.001;
    }

    Outbox outbox() {
        return nodes.get(0).outbox().in(deployment.store());
    }

    @Override
    public void commit(Business business, List<Order> events) throws Exception {
        if (deployment.store().tenant()) {
            nodes.get(0)
                    .asTenant(deployment.store().name(), () -> checkout.place(business, events, deployment.firing()));
        } else {
            checkout.place(business, events, deployment.firing());
        }
    }

    void commit(Order event, Checkout.Firing firing) throws Exception {
        checkout.place(connection -> {}, List.of(event), firing);
    }

    /** The same application, whose transactions do this with each order. */
    Contender firing(Checkout.Firing firing) {
        return new Contender() {
            @Override
            public void commit(Business business, List<Order> events) throws Exception {
                checkout.place(business, events, firing);
            }

            @Override
            public void pause() {
                CdiOutbox.this.pause();
            }

            @Override
            public void resume() {
                CdiOutbox.this.resume();
            }

            @Override
            public boolean isDone() throws SQLException {
                return CdiOutbox.this.isDone();
            }

            @Override
            public void close() {}
        };
    }

    /** On PostgreSQL it fires the first events and copies their rows, since firing can take longer than draining. */
    @Override
    public void fill(Trial trial, int count) throws Exception {
        int originals = Math.max(FIRED_FOR_A_BACKLOG, trial.load().keys());
        int fired = trial.load().onPostgres() ? Math.min(count, originals) : count;
        lastIdBefore = StoredRows.lastId(trial);
        Contender.super.fill(trial, fired);
        StoredRows.multiplyEvents(trial, lastIdBefore, count);
    }

    /** Tells each node, as does {@link #resume}: the others would otherwise learn of it at their next poll. */
    @Override
    public void pause() {
        nodes.forEach(node -> queues.forEach(node.outbox()::pause));
    }

    @Override
    public void resume() {
        nodes.forEach(node -> queues.forEach(node.outbox()::resume));
    }

    @Override
    public boolean isDone() throws SQLException {
        for (String table : tables) {
            if (StoredRows.lastId(trial, table) > lastIdBefore) {
                return false;
            }
        }
        return true;
    }

    @Override
    public void close() {
        nodes.forEach(OutboxNode::close);
    }
}
