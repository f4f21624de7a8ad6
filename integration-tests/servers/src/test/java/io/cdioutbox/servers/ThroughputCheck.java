package io.cdioutbox.servers;

import static org.assertj.core.api.Assertions.assertThat;

import io.cdioutbox.Durable;
import io.cdioutbox.Outbox;
import io.cdioutbox.servers.app.model.Note;
import io.cdioutbox.servers.harness.Application;
import io.cdioutbox.servers.scenarios.InServer;
import io.cdioutbox.servers.scenarios.Scenarios;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.inject.spi.CDI;
import jakarta.persistence.EntityManager;
import jakarta.persistence.PersistenceContext;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Properties;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadFactory;
import java.util.function.Function;
import org.jboss.arquillian.container.test.api.Deployment;
import org.jboss.shrinkwrap.api.Archive;
import org.jboss.shrinkwrap.api.asset.StringAsset;
import org.junit.jupiter.api.Test;

/**
 * Times {@code drain-write}, {@code drain-shared} and {@code live-write} inside the server, through JPA, beside a
 * hand-written transaction for each event. It runs only when asked for by name. The benchmark reads what it logs.
 */
public class ThroughputCheck extends InServer {
    private static final int PRODUCERS = 8;
    private static final int BACKLOG_PER_TRANSACTION = 100;
    private static final String OPTIONS = "throughput.properties";
    private static final String TEXT = "x".repeat(180);

    public record Ordered(String topic, String text) {}

    public record OrderedToShare(String topic, String text) {}

    @ApplicationScoped
    public static class Reserving {
        @PersistenceContext
        EntityManager entities;

        @Durable
        void reserve(@Observes Ordered event) {
            entities.persist(new Note(event.topic(), "reserved"));
        }
    }

    @ApplicationScoped
    public static class Sharing {
        @PersistenceContext
        EntityManager entities;

        @Durable
        void reserve(@Observes OrderedToShare event) {
            entities.persist(new Note(event.topic(), "reserved"));
        }
    }

    /** Stores events, and hands each to a handler that persists a note. */
    interface Relay {
        /** Stores an event in the caller's transaction, and gives what is to be done after the commit. */
        Runnable store(EntityManager entities, String topic);

        void pause();

        void resume();

        String table();
    }

    private record Measurement(String workload, String system, Relay relay) {}

    @Deployment
    public static Archive<?> application() {
        return new Application("throughput")
                .setting("queue." + Sharing.class.getName() + ".events-per-transaction", "32")
                .resource(
                        OPTIONS,
                        new StringAsset(option("events", "8000") + option("runs", "3") + option("warmup", "45")))
                .tests(ThroughputCheck.class)
                .web(HandWrittenRelay.class)
                .war();
    }

    /** A line of the file that takes the build's options into the server. */
    private static String option(String name, String fallback) {
        String value = System.getProperty("benchmark." + name, "");
        return name + "=" + (value.isBlank() ? fallback : value) + "\n";
    }

    private static int option(String name) throws IOException {
        var options = new Properties();
        try (InputStream file = ThroughputCheck.class.getClassLoader().getResourceAsStream(OPTIONS)) {
            options.load(file);
        }
        return (int) Double.parseDouble(options.getProperty(name));
    }

    @Test
    void deliversEveryEventAndLogsTheRates() throws Exception {
        ThreadFactory factory = Scenarios.lookUp("java:comp/DefaultManagedThreadFactory");
        ExecutorService producers = Executors.newFixedThreadPool(PRODUCERS, factory);
        try (var byHand = new HandWrittenRelay(notebook(), factory, TEXT)) {
            Relay plain = outbox(Reserving.class, topic -> new Ordered(topic, TEXT));
            Relay shared = outbox(Sharing.class, topic -> new OrderedToShare(topic, TEXT));
            var measurements = new ArrayList<>(List.of(
                    new Measurement("drain-write", "cdi-outbox", plain),
                    new Measurement("drain-write", "bare", byHand),
                    new Measurement("drain-shared", "cdi-outbox", shared),
                    new Measurement("live-write", "cdi-outbox", plain),
                    new Measurement("live-write", "bare", byHand)));
            long warm = System.nanoTime() + option("warmup") * 1_000_000_000L;
            while (System.nanoTime() - warm < 0) {
                for (Measurement each : measurements) {
                    rate(each, option("events") / 4, producers);
                }
            }
            for (int run = 0; run < option("runs"); run++) {
                for (Measurement each : measurements) {
                    long rate = rate(each, option("events"), producers);
                    // Liberty logs each part of a printf on a line of its own.
                    System.out.println(
                            "Rate of %s for %s: %d events/s".formatted(each.workload(), each.system(), rate));
                }
                Collections.rotate(measurements, 1);
            }
            System.out.println("Rates are complete");
        } finally {
            producers.shutdown();
        }
    }

    private Relay outbox(Class<?> handler, Function<String, Object> event) {
        Outbox outbox = bean(Outbox.class);
        var events = CDI.current().getBeanManager().getEvent();
        return new Relay() {
            @Override
            public Runnable store(EntityManager entities, String topic) {
                events.fire(event.apply(topic));
                return () -> {};
            }

            @Override
            public void pause() {
                outbox.pause(handler.getName());
            }

            @Override
            public void resume() {
                outbox.resume(handler.getName());
            }

            @Override
            public String table() {
                return "throughput_delivery";
            }
        };
    }

    private long rate(Measurement measurement, int wanted, ExecutorService producers) throws Exception {
        Relay relay = measurement.relay();
        String topic = newTopic();
        int events;
        long start;
        if (measurement.workload().startsWith("drain")) {
            relay.pause();
            // A shared drain is several times as fast, and would be too short to time.
            int backlog = measurement.workload().equals("drain-shared") ? 3 * wanted : wanted;
            events = produce(relay, topic, backlog, BACKLOG_PER_TRANSACTION, producers);
            notebook().inTransaction(entities -> entities.createNativeQuery("ANALYZE " + relay.table())
                    .executeUpdate());
            start = System.nanoTime();
            relay.resume();
        } else {
            start = System.nanoTime();
            events = produce(relay, topic, wanted, 1, producers);
        }
        String anyRow = "SELECT id FROM " + relay.table() + " ORDER BY id DESC LIMIT 1";
        eventually(() -> notebook().inTransaction(entities -> {
            List<?> left = entities.createNativeQuery(anyRow).getResultList();
            assertThat(left).isEmpty();
        }));
        long rate = events * 1_000_000_000L / (System.nanoTime() - start);
        assertThat(notebook().read(topic)).hasSize(events);
        return rate;
    }

    /** Gives the number of events, which is rounded up to whole transactions for each producer. */
    private int produce(Relay relay, String topic, int events, int perTransaction, ExecutorService producers)
            throws Exception {
        var notebook = notebook();
        int transactions = (events - 1) / (PRODUCERS * perTransaction) + 1;
        Callable<Object> producer = () -> {
            for (int i = 0; i < transactions; i++) {
                var afterCommit = new ArrayList<Runnable>();
                notebook.inTransaction(entities -> {
                    entities.persist(new Note("orders", "placed"));
                    while (afterCommit.size() < perTransaction) {
                        afterCommit.add(relay.store(entities, topic));
                    }
                });
                afterCommit.forEach(Runnable::run);
            }
            return true;
        };
        for (var result : producers.invokeAll(Collections.nCopies(PRODUCERS, producer))) {
            result.get();
        }
        return transactions * PRODUCERS * perTransaction;
    }
}
