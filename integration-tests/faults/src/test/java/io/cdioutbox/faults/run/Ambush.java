package io.cdioutbox.faults.run;

import io.cdioutbox.internal.jdbc.connection.Watchdog;
import io.cdioutbox.internal.relay.delivery.Forwarder;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import javax.sql.DataSource;

/**
 * Keeps the next thread of one JVM that comes to a place long enough to freeze it there. Only such a freeze puts the
 * acknowledgement's fence and the receipts to the test, and one at a random moment is seldom such.
 */
record Ambush(long pid, Place place) {
    enum Place {
        HANDLER,
        /** Events are crossing, and their receipts have yet to be claimed. */
        BEFORE_RECEIPTS,
        /** The transaction in the target holds the receipts, and has yet to insert the rows. */
        WITH_RECEIPTS
    }

    private static final Duration HOLD = Duration.ofSeconds(1);

    void lay() {
        try {
            Files.writeString(file().toPath(), "");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    boolean isSprung() {
        return !file().exists();
    }

    void pass() {
        if (file().delete()) {
            LockSupport.parkNanos(HOLD.toNanos());
        }
    }

    /** Has the crossings into this data source pass their ambushes. Each of their statements asks for a connection. */
    static DataSource onCrossings(DataSource target) {
        long pid = ProcessHandle.current().pid();
        InvocationHandler passing = (proxy, method, arguments) -> {
            List<String> callers = StackWalker.getInstance()
                    .walk(frames ->
                            frames.map(StackWalker.StackFrame::getClassName).toList());
            if (callers.contains(Forwarder.class.getName()) && callers.contains(Watchdog.class.getName())) {
                boolean inserts = callers.stream().anyMatch(caller -> caller.endsWith(".JdbcEventWriter"));
                new Ambush(pid, inserts ? Place.WITH_RECEIPTS : Place.BEFORE_RECEIPTS).pass();
            }
            try {
                return method.invoke(target, arguments);
            } catch (InvocationTargetException e) {
                throw e.getCause();
            }
        };
        return (DataSource)
                Proxy.newProxyInstance(Ambush.class.getClassLoader(), new Class<?>[] {DataSource.class}, passing);
    }

    private File file() {
        return new File("target/nodes", "ambush-" + pid + "-" + place);
    }
}
