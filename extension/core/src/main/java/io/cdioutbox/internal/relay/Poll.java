package io.cdioutbox.internal.relay;

import io.cdioutbox.internal.relay.schedule.QueueState;

import io.cdioutbox.internal.relay.cluster.QueueMigrations;

import io.cdioutbox.internal.relay.schedule.Scheduler;

import io.cdioutbox.internal.relay.schedule.WorkPlanner;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.cdioutbox.internal.handler.HandlerRegistry;
import io.cdioutbox.internal.store.Store;
import io.cdioutbox.internal.store.Time;
import java.time.Duration;
import java.util.Collections;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * Finds what no hint told of: rows, holds, and handlers that have moved. An idle poll is one statement, however many
 * queues there are. It runs as a chore, on one thread at a time.
 */
public final class Poll {
    private static final long CENSUS_WHILE_MOVING = SECONDS.toNanos(2);
    private static final long CENSUS_BESIDE_STRANGERS = SECONDS.toNanos(30);
    private static final int REST_PER_CENSUS = 20;

    private final Store store;
    private final RelayListener listener;
    private final Time time;
    private final HandlerRegistry handlers;
    private final QueueMigrations moves;
    private final WorkPlanner agenda;
    private final Scheduler dispatcher;
    private final AtomicBoolean urgent = new AtomicBoolean();
    private Set<String> foreignQueuesCounted = Set.of();
    private volatile @Nullable Surveyed latest;
    private boolean hasCounted;
    private long countedAt;
    private long censusCost;

    private record Surveyed(Store.Summary summary, long askedAt) {}

    Poll(Relay.Parts parts, HandlerRegistry handlers, QueueMigrations moves, WorkPlanner agenda, Scheduler dispatcher) {
        this.store = parts.store();
        this.listener = parts.listener();
        this.time = parts.time();
        this.handlers = handlers;
        this.moves = moves;
        this.agenda = agenda;
        this.dispatcher = dispatcher;
    }

    /** Has the next poll start its laps at once, even where the last ones were costly. */
    void urge() {
        urgent.set(true);
    }

    /** Polls, and tells whether it took a census, which may have found queues to serve. */
    boolean run() {
        boolean urged = urgent.getAndSet(false);
        long askedAt = time.nanos();
        Store.Summary summary = summary();
        latest = new Surveyed(summary, askedAt);
        time.calibrate(summary.databaseTime(), askedAt);
        listener.polled(Collections.disjoint(summary.occupied(), handlers.queues()));
        boolean counted = takeCensusIfDue(summary.occupied());
        dispatcher.change(() -> {
            handlers.queues().forEach(agenda::queue);
            for (QueueState queue : agenda.queues()) {
                queue.surveyedHold(summary.heldUntil().getOrDefault(queue.name, 0L), askedAt);
                queue.polled(summary.occupied().contains(queue.name), urged);
            }
        });
        return counted;
    }

    /** What the last poll found, or if that is too old a new summary. Any thread may call this one. */
    public Store.Summary surveyNoOlderThan(Duration age) {
        Surveyed last = latest;
        return last != null && time.nanos() - last.askedAt() < age.toNanos() ? last.summary() : store.summary();
    }

    private Store.Summary summary() {
        try {
            return store.summary();
        } catch (RuntimeException e) {
            listener.pollFailed();
            throw e;
        }
    }

    /** A census may read the whole table, so after the first there is one only while something looks out of place. */
    private boolean takeCensusIfDue(Set<String> occupied) {
        var foreign = new HashSet<>(occupied);
        foreign.removeAll(handlers.queues());
        long since = time.nanos() - countedAt;
        boolean warranted = !foreignQueuesCounted.containsAll(foreign)
                || (moves.any() && since > CENSUS_WHILE_MOVING)
                || (!foreign.isEmpty() && since > CENSUS_BESIDE_STRANGERS);
        boolean due = hasCounted ? warranted && since > REST_PER_CENSUS * censusCost : !occupied.isEmpty();
        if (due || !hasCounted) {
            long begun = time.nanos();
            if (due) {
                moves.takeCensus();
            }
            hasCounted = true;
            foreignQueuesCounted = foreign;
            countedAt = time.nanos();
            censusCost = countedAt - begun;
        }
        return due;
    }
}
