package io.cdioutbox.weld;

import static org.assertj.core.api.Assertions.assertThat;

import io.cdioutbox.internal.platform.Platform;
import io.cdioutbox.testing.Application;
import jakarta.annotation.Priority;
import jakarta.enterprise.context.Dependent;
import jakarta.enterprise.inject.Alternative;
import jakarta.enterprise.inject.Produces;
import jakarta.enterprise.inject.spi.Bean;
import jakarta.enterprise.inject.spi.BeanManager;
import jakarta.inject.Singleton;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.logging.Handler;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import java.util.logging.StreamHandler;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A server that is short of memory or threads, where even the report of a failure fails. */
class FailingThreadsTest extends OnPostgres {
    private static final Logger LOG = Logger.getLogger("io.cdioutbox");

    private final Faults faults = new Faults();
    private final AtomicInteger failedLogs = new AtomicInteger();
    private final Handler failingLog = new StreamHandler() {
        @Override
        public synchronized void publish(LogRecord entry) {
            if (entry.getThrown() instanceof OutOfMemoryError
                    || entry.getMessage().contains("OutOfMemoryError")
                    || entry.getMessage().contains("has run for longer")) {
                failedLogs.incrementAndGet();
                throw new OutOfMemoryError("staged, in the log");
            }
        }
    };

    @BeforeEach
    void breakLog() {
        LOG.addHandler(failingLog);
    }

    @AfterEach
    void mendLog() {
        LOG.removeHandler(failingLog);
    }

    @Test
    void anErrorInATickStopsNoLaterOne() {
        start(faulty().setting("outbox.handler-timeout", "200ms")
                .setting("outbox.retry.initial-delay", "1s")
                .setting("outbox.retry.max-delay", "1s"));
        script.block("1");

        node.fire(new Step("k", "1"));

        awaitWritten("1");
        assertThat(failedLogs).hasPositiveValue();
    }

    @Test
    void aRetryRunsWhileTheApplicationHoldsTheScheduler() {
        start(faulty().setting("outbox.retry.initial-delay", "1s").setting("outbox.retry.max-delay", "1s"));
        var gate = script.gate();
        var unused = node.bean(Platform.class).scheduler().submit(gate::passStubbornly);
        gate.awaitReached();
        script.fail("1", 1);

        node.fire(new Step("k", "1"));

        awaitWritten("1");
    }

    @Test
    void threadsThatCouldNotBeStartedAreMadeUpFor() {
        start(faulty().setting("outbox.concurrency", "16"));
        node.fire(new Step("k", "first"));
        awaitWritten("first");
        List<Script.Gate> gates =
                IntStream.range(0, 12).mapToObj(n -> script.block("e" + n)).toList();

        faults.noThreads.set(true);
        node.fire(
                IntStream.range(0, 12).mapToObj(n -> new Step("k" + n, "e" + n)).toArray());
        await().until(() -> failedLogs.get() > 0 && script.calls().size() > 1);
        faults.noThreads.set(false);

        gates.forEach(Script.Gate::awaitReached);
    }

    @Test
    void aTaskWhoseModuleCannotBeEnteredIsNotLost() {
        faults.noModule.set(true);
        start(faulty());

        node.fire(new Step("k", "1"));

        awaitWritten("1");
    }

    @Test
    void aPreparationThatEndsInAnErrorIsTriedAgain() {
        faults.atPreparation = () -> {
            throw new OutOfMemoryError("staged");
        };
        start(faulty());

        awaitLease();
        assertThat(failedLogs).hasPositiveValue();
    }

    @Test
    void aPreparationThatHangsIsLeftBehind() {
        faults.atPreparation = script.gate()::passStubbornly;
        start(faulty());

        awaitLease();
    }

    private void awaitLease() {
        await().ignoreExceptions()
                .until(() -> !query("SELECT node FROM outbox_lease").isEmpty());
    }

    private Application faulty() {
        return working(Steps.class, FaultyPlatform.class).bean(Faults.class, faults);
    }

    static final class Faults {
        final AtomicBoolean noThreads = new AtomicBoolean();
        final AtomicBoolean noModule = new AtomicBoolean();
        final AtomicBoolean prepared = new AtomicBoolean();
        volatile Runnable atPreparation = () -> {};

        void before(String method, Object[] arguments) {
            if (method.equals("dataSource") && !prepared.getAndSet(true)) {
                atPreparation.run();
            }
            if (method.equals("runInModuleOf")
                    && noModule.get()
                    && arguments[0].toString().endsWith("Workers")) {
                throw new OutOfMemoryError("staged");
            }
        }

        ThreadFactory around(ThreadFactory threads) {
            return task -> {
                if (noThreads.get()) {
                    throw new OutOfMemoryError("staged: unable to create native thread");
                }
                return threads.newThread(task);
            };
        }
    }

    @Dependent
    @Alternative
    @Priority(1)
    static class FaultyPlatform {
        @Produces
        @Singleton
        Platform platform(Faults faults, BeanManager beans) {
            Bean<?> plain = beans.getBeans(Platform.class).stream()
                    .filter(bean -> bean.getBeanClass() != FaultyPlatform.class)
                    .findFirst()
                    .orElseThrow();
            var real = (Platform) beans.getReference(plain, Platform.class, beans.createCreationalContext(plain));
            return (Platform) Proxy.newProxyInstance(
                    Platform.class.getClassLoader(), new Class<?>[] {Platform.class}, (proxy, method, arguments) -> {
                        faults.before(method.getName(), arguments);
                        try {
                            Object result = method.invoke(real, arguments);
                            return result instanceof ThreadFactory threads ? faults.around(threads) : result;
                        } catch (InvocationTargetException e) {
                            throw e.getCause();
                        }
                    });
        }
    }
}
