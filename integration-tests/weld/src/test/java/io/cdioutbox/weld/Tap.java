package io.cdioutbox.weld;

import io.cdioutbox.testing.OutboxNode.Work;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.sql.SQLException;
import javax.sql.DataSource;

/** Stands before a node's pool, where a test can make every request for a connection fail or hang. */
final class Tap {
    private volatile Work before = () -> {};

    DataSource before(DataSource pool) {
        return (DataSource) Proxy.newProxyInstance(
                getClass().getClassLoader(), new Class<?>[] {DataSource.class}, (proxy, method, arguments) -> {
                    if (method.getName().equals("getConnection")) {
                        before.run();
                    }
                    try {
                        return method.invoke(pool, arguments);
                    } catch (InvocationTargetException e) {
                        throw e.getCause();
                    }
                });
    }

    void refuse() {
        before = () -> {
            throw new SQLException("Connection to secret.example refused", "08001");
        };
    }

    void hangAt(Script.Gate gate) {
        before = gate::passStubbornly;
    }

    void run(Work beforeEachRequest) {
        before = beforeEachRequest;
    }

    /** Holds only the requests that come from this class. */
    void hangAt(Script.Gate gate, Class<?> caller) {
        before = () -> {
            if (StackWalker.getInstance()
                    .walk(frames ->
                            frames.anyMatch(frame -> frame.getClassName().equals(caller.getName())))) {
                gate.passStubbornly();
            }
        };
    }

    void open() {
        before = () -> {};
    }
}
