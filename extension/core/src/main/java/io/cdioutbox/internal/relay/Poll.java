package io.cdioutbox.internal.relay;

import static java.util.concurrent.TimeUnit.SECONDS;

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
final class Poll {
    private static final long CENSUS_WHILE_MOVING = SECONDS.toNanos(2);
    private static final long CENSUS_BESIDE_STRANGERS = SECONDS.toNanos(30);
    private static final int REST_PER_CENSUS = 20;

    private final Store store;
    private final Listener listener;
    private final Time time;
    private final Handlers handlers;
    private final Moves moves;
    private final Agenda agenda;
    private final Dispatcher dispatcher;
    private final AtomicBoolean urgent = new AtomicBoolean();
    private Set<String> foreignQueuesCounted = Set.of();
    private volatile @Nullable Surveyed latest;
    private boolean hasCounted;
    private long countedAt;
    private long censusCost;

    private record Surveyed(Store.Survey survey, long askedAt) {}

    Poll(Relay.Parts parts, Handlers handlers, Moves moves, Agenda agenda, Dispatcher dispatcher) {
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
        Store.Survey survey = survey();
        latest = new Surveyed(survey, askedAt);
        time.calibrate(survey.databaseTime(), askedAt);
        listener.polled(Collections.disjoint(survey.occupied(), handlers.queues()));
        boolean counted = takeCensusIfDue(survey.occupied());
        dispatcher.change(() -> {
            handlers.queues().forEach(agenda::queue);
            for (QueueState queue : agenda.queues()) {
                queue.surveyedHold(survey.heldUntil().getOrDefault(queue.name, 0L), askedAt);
                queue.polled(survey.occupied().contains(queue.name), urged);
            }
        });
        return counted;
    }

    /** What the last poll found, or if that is too old a new survey. Any thread may call this one. */
    Store.Survey surveyNoOlderThan(Duration age) {
        Surveyed last = latest;
        return last != null && time.nanos() - last.askedAt() < age.toNanos() ? last.survey() : store.survey();
    }

    private Store.Survey survey() {
        try {
            return store.survey();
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
