package io.cdioutbox.testing;

import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicInteger;

/** The threads of one node. Its scheduler has a single thread, as Payara's has on a small machine. */
final class NodeThreads implements ThreadFactory {

    private static final AtomicInteger NODES = new AtomicInteger();

    private final String prefix = "outbox-node-" + NODES.incrementAndGet() + "-";
    private final ClassLoader application = Thread.currentThread().getContextClassLoader();
    private final Set<Thread> threads = Collections.newSetFromMap(new WeakHashMap<>());
    private final ScheduledThreadPoolExecutor scheduler = new ScheduledThreadPoolExecutor(1, this);
    private int made;

    NodeThreads() {
        scheduler.setRemoveOnCancelPolicy(true);
    }

    ScheduledExecutorService scheduler() {
        return scheduler;
    }

    @Override
    public synchronized Thread newThread(Runnable task) {
        var thread = new Thread(null, task, prefix + ++made, 0, false);
        thread.setDaemon(true);
        thread.setContextClassLoader(application);
        threads.add(thread);
        return thread;
    }

    void close() {
        scheduler.shutdownNow();
        all().forEach(Thread::interrupt);
    }

    private synchronized List<Thread> all() {
        return List.copyOf(threads);
    }
}
