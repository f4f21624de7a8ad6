package io.cdioutbox.benchmarks.peers;

import io.cdioutbox.benchmarks.trial.Contender;
import io.cdioutbox.benchmarks.trial.Load;
import io.cdioutbox.benchmarks.trial.Order;
import io.cdioutbox.benchmarks.trial.Trial;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import tools.jackson.databind.json.JsonMapper;

/**
 * The limit: an insert, a share of a read and a delete, with no polling, retry, lease or order. Committed ids reach
 * one reader in memory. It reads all that have gathered, and waits while the workers deliver them.
 */
public final class Bare implements Contender {
    private final Trial trial;
    private final boolean postgres;
    private final Pool pool;
    private final BlockingQueue<Long> committed = new LinkedBlockingQueue<>();
    private final ExecutorService threads = Executors.newFixedThreadPool(1 + WORKERS);
    private Future<?> reader;

    private record Row(long id, String json) {}

    public Bare(Trial trial) throws SQLException {
        this.trial = trial;
        postgres = trial.load().onPostgres();
        if (postgres) {
            trial.execute("CREATE TABLE bare (id bigserial PRIMARY KEY, payload text NOT NULL)");
            // A plan made while the table is nearly empty would go on reading all of it.
            pool = new Pool(trial, "SET enable_seqscan = off");
        } else {
            trial.execute("CREATE TABLE bare (id bigint AUTO_INCREMENT PRIMARY KEY, payload text NOT NULL)");
            // Otherwise a delete would lock the gaps in which producers insert.
            pool = new Pool(trial, "SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED");
        }
        reader = threads.submit(this::relay);
    }

    @Override
    public void commit(Business business, List<Order> events) throws Exception {
        String[] json =
                events.stream().map(JsonMapper.shared()::writeValueAsString).toArray(String[]::new);
        boolean array = postgres && json.length > 1;
        String values = array ? "SELECT unnest(?)" : "VALUES " + repeat("(?)", json.length);
        var ids = new ArrayList<Long>();
        try (Connection connection = pool.getConnection();
                PreparedStatement insert =
                        connection.prepareStatement("INSERT INTO bare (payload) " + values, new String[] {"id"})) {
            connection.setAutoCommit(false);
            business.run(connection);
            bind(insert, array ? List.<Object>of((Object) json) : List.of(json));
            insert.executeUpdate();
            try (ResultSet keys = insert.getGeneratedKeys()) {
                while (keys.next()) {
                    ids.add(keys.getLong(1));
                }
                // MariaDB's driver gives only the first id of an insert. The others follow it.
                while (ids.size() < json.length) {
                    ids.add(ids.get(0) + ids.size());
                }
            }
            connection.commit();
        }
        committed.addAll(ids);
    }

    private boolean relay() throws Exception {
        int step = trial.load().work() == Load.Work.WRITE ? 1 : BATCH_SIZE;
        while (true) {
            var ids = new ArrayList<>(List.of(committed.take()));
            committed.drainTo(ids, WORKERS * BATCH_SIZE - 1);
            List<Row> rows = read(ids);
            var deliveries = new ArrayList<Callable<Integer>>();
            for (int from = 0; from < rows.size(); from += step) {
                List<Row> part = rows.subList(from, Math.min(from + step, rows.size()));
                deliveries.add(() -> deliver(part));
            }
            if (deliveries.size() == 1) {
                deliver(rows);
            } else {
                for (Future<Integer> delivery : threads.invokeAll(deliveries)) {
                    delivery.get();
                }
            }
        }
    }

    private List<Row> read(List<Long> ids) throws SQLException {
        try (Connection connection = pool.getConnection();
                PreparedStatement select = byId(connection, "SELECT id, payload", ids);
                ResultSet result = select.executeQuery()) {
            var rows = new ArrayList<Row>();
            while (result.next()) {
                rows.add(new Row(result.getLong(1), result.getString(2)));
            }
            return rows;
        }
    }

    private int deliver(List<Row> rows) throws SQLException {
        List<Order> orders = rows.stream()
                .map(row -> JsonMapper.shared().readValue(row.json(), Order.class))
                .toList();
        try (Connection connection = pool.getConnection();
                PreparedStatement delete =
                        byId(connection, "DELETE", rows.stream().map(Row::id).toList())) {
            if (!trial.load().writes()) {
                orders.forEach(trial::handle);
                return delete.executeUpdate();
            }
            connection.setAutoCommit(false);
            trial.handle(orders, connection);
            int deleted = delete.executeUpdate();
            connection.commit();
            return deleted;
        }
    }

    private PreparedStatement byId(Connection connection, String verb, List<Long> ids) throws SQLException {
        boolean array = postgres && ids.size() > 1;
        String test = array ? "= ANY (?)" : "IN (" + repeat("?", ids.size()) + ")";
        PreparedStatement statement = connection.prepareStatement(verb + " FROM bare WHERE id " + test);
        bind(statement, array ? List.of(ids.stream().mapToLong(id -> id).toArray()) : ids);
        return statement;
    }

    private static String repeat(String text, int count) {
        return String.join(", ", Collections.nCopies(count, text));
    }

    private static void bind(PreparedStatement statement, List<?> values) throws SQLException {
        for (int i = 0; i < values.size(); i++) {
            statement.setObject(i + 1, values.get(i));
        }
    }

    @Override
    public void pause() {
        reader.cancel(true);
    }

    @Override
    public void resume() {
        reader = threads.submit(this::relay);
    }

    @Override
    public boolean isDone() throws SQLException {
        return trial.isEmpty("bare");
    }

    @Override
    public void close() {
        threads.shutdownNow();
        pool.close();
    }
}
