package io.cdioutbox.internal.relay;

import io.cdioutbox.Failure;
import io.cdioutbox.PermanentFailure;
import io.cdioutbox.StoreId;
import io.cdioutbox.internal.handler.Handler;
import io.cdioutbox.internal.relay.delivery.NodeCrashed;
import io.cdioutbox.internal.store.Row;
import io.cdioutbox.internal.store.StoreException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;

/** Watches a simulation from the application's side, and notes each guarantee that is broken. */
final class Guarantees {

    /** Three calls need no backoff, and an operator may ask for more. */
    private static final int MOST_CALLS_AT_ONCE = 5;

    /** The failure that simulated handlers throw. */
    static final class Planned extends RuntimeException {
        Planned() {
            super(null, null, false, false);
        }
    }

    /** One handler's copy of an event. Its delivery id is its place in the list. */
    static final class Event {
        final int id;
        final String lane;
        final long notBefore;
        final boolean transactional;
        final List<Event> predecessors = new ArrayList<>();
        boolean committed;
        boolean acknowledged;
        boolean givenUp;
        boolean awaitsReplay;
        boolean replayed;
        boolean lost;

        /** Whether it was cancelled or replaced. */
        boolean withdrawn;

        /** For a named event: its handler and name, and its place among all commits of names. */
        String name;

        int turn;
        /** Where its handler must be called. */
        StoreId store = StoreId.DEFAULT;

        int arrivals;
        int writes;
        int calls;

        /** Whether its first calls change its own row, so that they cannot be acknowledged. */
        boolean changesItself;

        private final Map<Object, Integer> callsAtOnce = new HashMap<>();
        private final Set<SimulatedNode> groupedBy = new HashSet<>();
        private long calledAt;

        Event(int id, String lane, long notBefore, boolean transactional) {
            this.id = id;
            this.lane = lane;
            this.notBefore = notBefore;
            this.transactional = transactional;
        }

        boolean isOrdered() {
            return lane != null && notBefore == 0;
        }
    }

    final List<String> broken = new ArrayList<>();

    /** Cleared by the first fault that lets a handler be called twice: a freeze, an outage, an operator. */
    boolean calm = true;

    private final List<Event> events = new ArrayList<>();
    private final Set<String> runningLanes = new HashSet<>();
    private final Map<String, Long> lastPacedCalls = new HashMap<>();

    /** For each name, the turn of its latest write or cancel. No earlier event may be written. */
    private final Map<String, Integer> settledTurns = new HashMap<>();

    private int turns;

    /** The commits that groups have saved. */
    int shared;

    /** The lane is null for an unordered event. */
    Event fired(String lane, long notBefore, boolean transactional, List<Event> earlierInTransaction) {
        var event = new Event(events.size(), lane, notBefore, transactional);
        if (event.isOrdered()) {
            events.stream()
                    .filter(other -> other.isOrdered() && other.lane.equals(lane))
                    .filter(other -> other.committed || earlierInTransaction.contains(other))
                    .forEach(event.predecessors::add);
        }
        events.add(event);
        return event;
    }

    /** Returns what to run when the call ends. */
    Runnable called(Object node, StoreId store, List<Row> rows, List<Row> earlierInGroup, long now) {
        var batch = new HashSet<>(earlierInGroup.stream().map(this::of).toList());
        var lanes = new HashSet<String>();
        for (Row row : rows) {
            Event event = of(row);
            countCall(node, event, rows.size(), now);
            require(event.store.equals(store), event, "was delivered in the " + store);
            require(event.committed, event, "was delivered without a commit");
            require(now >= event.notBefore || event.replayed, event, "was delivered early");
            require(!calm || !event.acknowledged, event, "was called again although nothing had gone wrong");
            for (Event earlier : event.predecessors) {
                require(
                        earlier.acknowledged
                                || earlier.givenUp
                                || earlier.withdrawn
                                || earlier.lost
                                || event.lost
                                || batch.contains(earlier),
                        event,
                        "overtook " + earlier.id);
            }
            batch.add(event);
            String lane = event.lane != null ? event.lane : "event " + event.id;
            require(!lanes.add(lane) || runningLanes.add(lane) || !calm, event, "ran beside another of its lane");
        }
        return () -> runningLanes.removeAll(lanes);
    }

    /** An event that was rolled back with its group must run alone from then on. */
    void calledInGroup(SimulatedNode node, Row row) {
        Event event = of(row);
        require(event.groupedBy.add(node) || node.hadError || event.lost || event.replayed, event, "was in two groups");
    }

    /** Splitting a batch repeats calls for a neighbour, so only the calls with one event count against the bound. */
    private void countCall(Object node, Event event, int batchSize, long now) {
        event.calls++;
        if (now != event.calledAt) {
            event.calledAt = now;
            event.callsAtOnce.clear();
        }
        int atOnce = event.callsAtOnce.merge(node, batchSize == 1 ? 1 : 0, Integer::sum);
        require(atOnce <= MOST_CALLS_AT_ONCE, event, "was called " + atOnce + " times with no backoff");
    }

    /** If no two calls are closer than the interval, then no span has more than rate × T + 1. */
    void paced(Handler handler, long nanos) {
        Long last = handler.pacing().hasRate() ? lastPacedCalls.put(handler.queue(), nanos) : null;
        if (last != null && nanos - last < handler.pacing().interval().toNanos()) {
            broken.add("Two calls of " + handler.queue() + " exceeded its rate, " + (nanos - last) + " ns apart");
        }
    }

    void running(int calls, int concurrency) {
        if (calls > 2 * concurrency) {
            broken.add(calls + " calls ran at once, with a concurrency of " + concurrency);
        }
    }

    void wrote(Row row) {
        Event event = of(row);
        require(++event.writes == 1 || !event.transactional, event, "was written twice");
        if (event.name != null && event.transactional && !event.replayed) {
            require(
                    settledTurns.getOrDefault(event.name, 0) <= event.turn,
                    event,
                    "was written after a later one or a cancel");
            settledTurns.merge(event.name, event.turn, Math::max);
        }
    }

    /** A replacement has committed, or a cancel if the event is null. */
    void named(String name, Event latest) {
        for (Event other : events) {
            boolean waits = other.turn > 0 && !(other.acknowledged || other.givenUp || other.lost || other.withdrawn);
            require(!waits || !name.equals(other.name), other, "still waits, although it was cancelled or replaced");
        }
        if (latest == null) {
            settledTurns.put(name, ++turns);
        } else {
            latest.name = name;
            latest.turn = ++turns;
        }
    }

    void withdrawn(Row row) {
        Event event = of(row);
        require(!event.acknowledged, event, "was both acknowledged and withdrawn");
        event.withdrawn = true;
        event.awaitsReplay = false;
    }

    /** The calls that committed although their event had been replaced. */
    long finishedLate() {
        return events.stream()
                .filter(event -> event.withdrawn && event.acknowledged)
                .count();
    }

    void acknowledged(Row row) {
        of(row).acknowledged = true;
        of(row).awaitsReplay = false;
    }

    void arrived(Row row, long now) {
        Event event = of(row);
        event.arrivals++;
        require(now >= event.notBefore || event.replayed, event, "crossed early");
    }

    /** The source has deleted the row. If that was replayed after it had crossed, nothing more is due. */
    void crossed(Row row) {
        require(of(row).arrivals > 0, of(row), "left its store before it had arrived");
        of(row).awaitsReplay = false;
    }

    void heldUp(Row row, StoreId down) {
        require(false, of(row), "was held up while the " + down + " was down");
    }

    void gaveUp(Row row) {
        of(row).givenUp = true;
        of(row).awaitsReplay = false;
    }

    void replayed(Row row) {
        of(row).awaitsReplay = true;
        of(row).replayed = true;
    }

    void lost(Row row) {
        of(row).lost = true;
        of(row).awaitsReplay = false;
    }

    void spentAttempt(Row row, Failure failure) {
        boolean counts = Stream.of(
                        Planned.class, PermanentFailure.class, TimeoutException.class, OutOfMemoryError.class)
                .anyMatch(type -> type.getName().equals(failure.exception()));
        boolean crashed = failure.equals(new NodeCrashed().asStored());
        boolean changedItself =
                failure.exception().endsWith("EventChanged") && events.stream().anyMatch(event -> event.changesItself);
        // A transaction may keep a name locked for longer than the free retries last.
        boolean nameWasLocked = failure.trace().contains("The name is locked");
        // The connection may happen to break in one call after another, while all other statements succeed.
        boolean hadFreeRetries = failure.exception().equals(StoreException.class.getName()) && of(row).calls > 2;
        require(
                counts || crashed || changedItself || nameWasLocked || hadFreeRetries,
                of(row),
                "spent an attempt on " + failure.exception());
    }

    void checkAtEnd() {
        for (Event event : events) {
            require(
                    !event.committed || event.acknowledged || event.givenUp || event.lost || event.withdrawn,
                    event,
                    "was never delivered");
            require(!event.awaitsReplay, event, "was replayed, and never delivered");
            require(!event.acknowledged || event.writes > 0, event, "was acknowledged unhandled");
            require(
                    event.acknowledged || !event.transactional || event.writes == 0,
                    event,
                    "was written unacknowledged");
        }
    }

    long delivered() {
        return events.stream().filter(event -> event.acknowledged).count();
    }

    long crossed() {
        return events.stream()
                .filter(event -> event.acknowledged && event.arrivals > 0)
                .count();
    }

    Event of(Row row) {
        return events.get(Integer.parseInt(row.envelope().deliveryId()));
    }

    private void require(boolean holds, Event event, String otherwise) {
        if (!holds) {
            broken.add("Event " + event.id + " of lane " + event.lane + " " + otherwise);
        }
    }
}
