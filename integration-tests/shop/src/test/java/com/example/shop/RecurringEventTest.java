package com.example.shop;

import static java.time.temporal.ChronoUnit.HOURS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.cdioutbox.Durable;
import io.cdioutbox.Filter;
import io.cdioutbox.Outbox;
import io.cdioutbox.PermanentFailure;
import io.cdioutbox.WaitingEvent;
import io.cdioutbox.spi.OutboxClock;
import io.cdioutbox.testing.Application;
import io.cdioutbox.testing.OutboxNode;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.event.Startup;
import jakarta.inject.Inject;
import jakarta.transaction.Transactional;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The manual's recipe for a recurring event, on two nodes that share a database and a clock. */
class RecurringEventTest {
    private static final Duration PATIENCE = Duration.ofMinutes(1);

    public record HourBegan(Instant hour) {}

    @ApplicationScoped
    public static class Hourly {
        @Inject
        Outbox outbox;

        @Transactional
        void start(@Observes Startup startup) {
            scheduleAfter(Instant.now());
        }

        @Durable
        void repeat(@Observes HourBegan tick) {
            Instant now = Instant.now();
            scheduleAfter(now.isAfter(tick.hour()) ? now : tick.hour());
        }

        private void scheduleAfter(Instant time) {
            Instant next = time.truncatedTo(HOURS).plus(1, HOURS);
            outbox.event(new HourBegan(next)).id(next).notBefore(next).fire();
        }
    }

    @ApplicationScoped
    static class Reporting {
        @Inject
        Reports reports;

        @Durable
        void report(@Observes HourBegan tick) {
            reports.hours.add(tick.hour());
            if (reports.failing) {
                throw new PermanentFailure("The printer is on fire");
            }
        }
    }

    static final class Reports {
        final List<Instant> hours = new CopyOnWriteArrayList<>();
        volatile boolean failing;
    }

    private final String url = "jdbc:h2:mem:" + UUID.randomUUID() + ";LOCK_TIMEOUT=60000";
    private final Reports reports = new Reports();
    private final List<OutboxNode> nodes = new ArrayList<>();
    private volatile Instant now = Instant.now();

    /** Keeps the database while no node runs. */
    private Connection connection;

    @BeforeEach
    void open() throws SQLException {
        connection = DriverManager.getConnection(url, "sa", "");
    }

    @AfterEach
    void close() throws SQLException {
        nodes.forEach(OutboxNode::close);
        connection.close();
    }

    @Test
    void eachHourIsHandledOnceThroughAFailureAndRestarts() {
        OutboxNode first = start();
        OutboxNode second = start();
        Instant hour = dueTimes(first).get(0);

        advanceTo(hour, first);
        reports.failing = true;
        advanceTo(hour.plus(1, HOURS), second);
        reports.failing = false;

        // The hour that a starting node asks for has passed already, as it has if that node's clock is late.
        first.close();
        second.close();
        now = hour.plus(2, HOURS);
        OutboxNode restarted = start();
        advanceTo(hour.plus(2, HOURS), restarted);

        assertThat(reports.hours).containsExactly(hour, hour.plus(1, HOURS), hour.plus(2, HOURS));
        assertThat(restarted.outbox().deadLetters(Filter.all()).list()).hasSize(1);
    }

    @Test
    void nodesThatStartAtOnceScheduleAnHourOnce() throws SQLException {
        OutboxNode first = start();
        OutboxNode second = start();
        // Nodes in one JVM deploy in turn. So this forgets their starts, and repeats them in overlapping transactions.
        try (var statement = connection.createStatement()) {
            statement.execute("DELETE FROM outbox_delivery; DELETE FROM outbox_event_id");
        }
        var rival = new FutureTask<>(() -> second.bean(Hourly.class).start(new Startup()), true);

        first.transaction(() -> {
            first.bean(Hourly.class).start(new Startup());
            new Thread(rival).start();
            await().atMost(PATIENCE).until(() -> rival.isDone() || anIdIsBeingClaimed());
        });

        assertThat(rival).succeedsWithin(PATIENCE);
        assertThat(second.outbox()
                        .waiting(Filter.all().queue(Reporting.class.getName()))
                        .list())
                .extracting(WaitingEvent::dueAt)
                .isNotEmpty()
                .doesNotHaveDuplicates();
    }

    private boolean anIdIsBeingClaimed() throws SQLException {
        try (var statement = connection.createStatement();
                var rows = statement.executeQuery("SELECT 1 FROM information_schema.sessions"
                        + " WHERE executing_statement LIKE '%outbox_event_id%' AND session_id <> SESSION_ID()")) {
            return rows.next();
        }
    }

    /** Moves the clock to an hour, and waits until only the next one is left. */
    private void advanceTo(Instant hour, OutboxNode node) {
        now = hour;
        Instant next = hour.plus(1, HOURS);
        await().atMost(PATIENCE).untilAsserted(() -> assertThat(dueTimes(node)).containsExactly(next, next));
    }

    private static List<Instant> dueTimes(OutboxNode node) {
        return node.outbox().waiting(Filter.all()).list().stream()
                .map(WaitingEvent::dueAt)
                .toList();
    }

    private OutboxNode start() {
        var node = OutboxNode.start(Application.of(Hourly.class, Reporting.class)
                .database(url, "sa", "")
                .bean(Reports.class, reports)
                .bean(OutboxClock.class, () -> now)
                .setting("outbox.poll-interval", "20ms"));
        nodes.add(node);
        return node;
    }
}
