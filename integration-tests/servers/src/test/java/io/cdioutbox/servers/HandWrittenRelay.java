package io.cdioutbox.servers;

import io.cdioutbox.servers.app.model.Note;
import io.cdioutbox.servers.app.model.Notebook;
import jakarta.persistence.EntityManager;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicLong;

/**
 * The least that a transaction for each event can cost: it deletes the event's row, and persists a note. Events reach the
 * workers in memory, so nothing is read or parsed, and nothing would be recovered after a crash.
 */
final class HandWrittenRelay implements ThroughputCheck.Relay, AutoCloseable {
    private static final int WORKERS = 8;

    private final Notebook notebook;
    private final String text;
    private final ExecutorService workers;
    private final AtomicLong ids = new AtomicLong();
    private final List<Runnable> backlog = new ArrayList<>();
    private boolean paused;

    HandWrittenRelay(Notebook notebook, ThreadFactory threads, String text) {
        this.notebook = notebook;
        this.text = text;
        workers = Executors.newFixedThreadPool(WORKERS, threads);
        notebook.inTransaction(entities -> entities.createNativeQuery(
                        "CREATE TABLE hand_written (id bigint PRIMARY KEY, payload text NOT NULL)")
                .executeUpdate());
    }

    @Override
    public Runnable store(EntityManager entities, String topic) {
        long id = ids.incrementAndGet();
        entities.createNativeQuery("INSERT INTO hand_written VALUES (?1, ?2)")
                .setParameter(1, id)
                .setParameter(2, topic + text)
                .executeUpdate();
        return () -> submit(() -> deliver(id, topic));
    }

    private void deliver(long id, String topic) {
        notebook.inTransaction(entities -> {
            entities.createNativeQuery("DELETE FROM hand_written WHERE id = ?1")
                    .setParameter(1, id)
                    .executeUpdate();
            entities.persist(new Note(topic, "reserved"));
        });
    }

    private synchronized void submit(Runnable delivery) {
        if (paused) {
            backlog.add(delivery);
        } else {
            workers.execute(delivery);
        }
    }

    @Override
    public synchronized void pause() {
        paused = true;
    }

    @Override
    public synchronized void resume() {
        paused = false;
        backlog.forEach(workers::execute);
        backlog.clear();
    }

    @Override
    public String table() {
        return "hand_written";
    }

    @Override
    public void close() {
        workers.shutdown();
    }
}
