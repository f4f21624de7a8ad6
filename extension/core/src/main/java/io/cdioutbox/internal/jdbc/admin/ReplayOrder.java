package io.cdioutbox.internal.jdbc.admin;

import static java.util.Comparator.comparingLong;
import static java.util.Objects.requireNonNull;

import io.cdioutbox.internal.jdbc.connection.Jdbc;
import io.cdioutbox.internal.jdbc.sql.Clause;
import io.cdioutbox.internal.jdbc.sql.Sql;
import io.cdioutbox.internal.jdbc.sql.StoredText;
import io.cdioutbox.internal.store.Envelope;
import io.cdioutbox.internal.store.Headers;
import io.cdioutbox.internal.store.Lanes;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Takes history entries in the order of firing, and holds each event back until those that its lanes delivered before it
 * have been released. So events of one lane come out in the order of delivery, and otherwise move as little as possible.
 * The order of delivery alone would not do, since one queue may be hours behind another. One thread uses it, once.
 *
 * @param <T> what is released for an event
 */
final class ReplayOrder<T> {
    private static final String OVERTAKEN = """
            SELECT delivery_id, previous FROM (SELECT delivery_id, fired_at, LAG(fired_at)
            OVER (PARTITION BY queue, home_lane ORDER BY delivered_at, fired_at, {ID_ORDER}) AS previous
            FROM outbox_history WHERE %s) e WHERE previous > fired_at""";

    /** By delivery id, when an entry's predecessor in its lane was fired, if that was after the entry itself. */
    private final Map<String, Long> overtaken = new HashMap<>();

    private final Comparator<Event> byFiring = comparingLong(event -> event.number);
    private final Map<String, Event> held = new HashMap<>();
    private final Map<Lane, NavigableSet<Place>> lanes = new HashMap<>();

    /** The held events of which an entry, or the predecessor of one, may still be added. */
    private final NavigableSet<Event> incomplete = new TreeSet<>(
            Comparator.<Event>comparingLong(event -> event.completeAt).thenComparing(byFiring));

    private long added;

    /** Every entry that meets the condition must then be added. */
    ReplayOrder(Jdbc jdbc, Clause entries) {
        Clause where = entries.and(Clause.of("home_lane + 0 >= ?", Lanes.FIFO))
                .and(TextSearch.hasHeader(jdbc.dialect(), ReplayTarget.HEADER, "true")
                        .negated());
        jdbc.query(
                        Sql.scanning(OVERTAKEN.formatted(where.text())),
                        row -> Map.entry(StoredText.read(row, 1), row.getLong(2)),
                        where.values())
                .forEach(entry -> overtaken.put(entry.getKey(), entry.getValue()));
    }

    /** Adds an entry of the event with this name. One entry at most has an item. */
    void add(String name, Envelope entry, long deliveredAt, @Nullable T item) {
        long number = added++;
        Event event = held.computeIfAbsent(name, unused -> new Event(name, number));
        incomplete.remove(event);
        event.completeAt = Math.max(event.completeAt, overtaken.getOrDefault(entry.deliveryId(), entry.firedAt()));
        incomplete.add(event);
        if (item != null) {
            event.item = item;
        }
        // An earlier replay joined the end of its lane, which says nothing about the order of commits.
        if (Lanes.isOrdered(entry.homeLane()) && !Headers.read(entry.trace()).containsKey(ReplayTarget.HEADER)) {
            var place = new Place(new Lane(entry.queue(), entry.homeLane()), deliveredAt, number, name);
            event.places.add(place);
            lanes.computeIfAbsent(place.lane(), unused -> new TreeSet<>(Place.BY_DELIVERY))
                    .add(place);
        }
    }

    /** Returns the items whose turn has come, given that all entries fired before this time have been added. */
    List<T> release(long firedBefore) {
        var items = new ArrayList<T>();
        var candidates = new TreeSet<>(byFiring);
        while (!incomplete.isEmpty() && incomplete.first().completeAt < firedBefore) {
            candidates.add(incomplete.pollFirst());
        }
        while (!candidates.isEmpty()) {
            Event candidate = candidates.first();
            Event next = releasableFor(candidate).orElse(null);
            candidates.remove(next == null ? candidate : next);
            if (next != null) {
                candidates.addAll(remove(next));
                Optional.ofNullable(next.item).ifPresent(items::add);
            }
        }
        return items;
    }

    /** The event itself if it waits for none. If it waits for events that wait for each other, one of those. */
    private Optional<Event> releasableFor(Event candidate) {
        var path = new ArrayList<Event>();
        Event event = candidate;
        while (!path.contains(event)) {
            if (incomplete.contains(event)) {
                return Optional.empty();
            }
            Optional<Event> predecessor = predecessor(event);
            if (predecessor.isEmpty()) {
                return path.isEmpty() ? Optional.of(event) : Optional.empty();
            }
            path.add(event);
            event = predecessor.get();
        }
        // The lanes disagree. One that delivered both events in the same millisecond only guessed, so it gives way.
        return Optional.of(path.subList(path.indexOf(event), path.size()).stream()
                .filter(this::waitsOnlyWithinAMillisecond)
                .findFirst()
                .orElse(event));
    }

    private boolean waitsOnlyWithinAMillisecond(Event event) {
        return event.places.stream().allMatch(place -> {
            Place first = requireNonNull(lanes.get(place.lane())).first();
            return first.event().equals(event.name) || first.deliveredAt() == place.deliveredAt();
        });
    }

    private Optional<Event> predecessor(Event event) {
        return event.places.stream()
                .flatMap(place -> firstIn(place.lane()).stream())
                .filter(first -> !first.name.equals(event.name))
                .findFirst();
    }

    /** Returns the events that are now first in its lanes. */
    private List<Event> remove(Event event) {
        held.remove(event.name);
        for (Place place : event.places) {
            lanes.computeIfPresent(place.lane(), (lane, places) -> {
                places.remove(place);
                return places.isEmpty() ? null : places;
            });
        }
        return event.places.stream()
                .flatMap(place -> firstIn(place.lane()).stream())
                .toList();
    }

    private Optional<Event> firstIn(Lane lane) {
        return Optional.ofNullable(lanes.get(lane))
                .map(places -> requireNonNull(held.get(places.first().event())));
    }

    private record Lane(String queue, long number) {}

    /** An entry in its lane. The history has no order for those of one millisecond, so that of firing stands in. */
    private record Place(Lane lane, long deliveredAt, long number, String event) {
        static final Comparator<Place> BY_DELIVERY =
                comparingLong(Place::deliveredAt).thenComparingLong(Place::number);
    }

    private final class Event {
        final String name;
        final long number;
        final List<Place> places = new ArrayList<>();
        long completeAt = Long.MIN_VALUE;

        @Nullable
        T item;

        Event(String name, long number) {
            this.name = name;
            this.number = number;
        }
    }
}
