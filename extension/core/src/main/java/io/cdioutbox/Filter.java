package io.cdioutbox;

import static java.util.Objects.requireNonNull;

import java.time.Instant;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Selects the stored events that meet all of its conditions. It is immutable: each method returns a narrower filter.
 *
 * <pre>{@code
 * outbox.deadLetters(Filter.all().queue("payments").exception(SocketTimeoutException.class)).replay();
 * }</pre>
 *
 * <p>If you give the same time bound twice, the narrower one applies. You may give several headers, and several texts
 * of the payload. Any other method throws {@link IllegalArgumentException} if the filter already has a different value
 * for it, since no event could match both.
 *
 * <p>All text is compared exactly, including its case, on every database. No character is a wildcard.
 */
public final class Filter {
    private static final Filter ALL = new Filter(Map.of());

    private final Map<Condition, Object> conditions;

    private Filter(Map<Condition, Object> conditions) {
        this.conditions = conditions;
    }

    /** The filter that selects every event. */
    public static Filter all() {
        return ALL;
    }

    /** Selects the event with this {@link Delivery#id()}. */
    public Filter id(String id) {
        return with(Condition.ID, id);
    }

    /**
     * Selects the events whose {@link Delivery#id()} ends with this text. The end of an id is random, whereas events of
     * the same minute share its start.
     *
     * @throws IllegalArgumentException if the text is empty
     */
    public Filter idEndingWith(String text) {
        if (given("end of the id", text).isEmpty()) {
            throw new IllegalArgumentException("idEndingWith needs a text: every id ends with the empty one.");
        }
        return with(Condition.ID_END, text);
    }

    /**
     * Selects the events in this queue. The {@link Outbox} refuses a name that no running node and no stored event has.
     */
    public Filter queue(String queue) {
        return with(Condition.QUEUE, queue);
    }

    /**
     * Selects the events that are stored under this {@linkplain Durable#name() handler name}. The {@link Outbox} refuses
     * a name that no running node and no stored event has.
     */
    public Filter handler(String handler) {
        return with(Condition.HANDLER, handler);
    }

    /** As {@link #handler}, for a name without its package, such as {@code Shipping#ship(OrderPlaced)}. Any package fits. */
    public Filter shortHandler(String name) {
        return with(Condition.SHORT_HANDLER, name);
    }

    /** Selects the events whose {@linkplain OrderingKey key} has exactly this text. */
    public Filter key(String key) {
        return with(Condition.KEY, key);
    }

    /**
     * Selects the events of this class and of its subtypes, also those that are stored under one of their
     * {@linkplain EventType#aliases() former names}.
     */
    public Filter type(Class<?> type) {
        return with(Condition.TYPE, type);
    }

    /**
     * Selects the events whose {@link StoredEvent#type()} is exactly this name. Its class need not exist any more. The
     * {@link Outbox} refuses a name that no observed class and no stored event has.
     */
    public Filter type(String storedName) {
        return with(Condition.TYPE, storedName);
    }

    /** Selects the events that have this value among their {@link StoredEvent#headers()}. */
    public Filter header(String name, String value) {
        return with(Condition.HEADERS, Map.of(given("header name", name), given("value of the header " + name, value)));
    }

    /**
     * Selects the events whose payload contains this text. Give it as the event has it, without JSON's escapes. It may
     * include the JSON around a value, as in {@code "customerId":"42"}.
     *
     * @throws IllegalArgumentException if the text is empty
     */
    public Filter payloadContaining(String text) {
        if (given("payload text", text).isEmpty()) {
            throw new IllegalArgumentException("payloadContaining needs a text: every payload contains the empty one.");
        }
        return with(Condition.PAYLOAD_TEXTS, Set.of(text));
    }

    /** Selects the events whose {@link StoredEvent#firedAt()} is this time or later. */
    public Filter firedSince(Instant time) {
        return with(Condition.FIRED_SINCE, time);
    }

    /** Selects the events whose {@link StoredEvent#firedAt()} is before this time. */
    public Filter firedBefore(Instant time) {
        return with(Condition.FIRED_BEFORE, time);
    }

    /** Selects the events whose last failure was of exactly this class, and not of a subclass. */
    public Filter exception(Class<? extends Throwable> type) {
        return exception(given("exception", type).getName());
    }

    /** Selects the events whose last failure was of the class with this fully qualified name. */
    public Filter exception(String className) {
        return with(Condition.EXCEPTION, className);
    }

    /**
     * Selects the events whose last failure was of the class with this name, which may lack its package. A name with
     * its package also selects the failures that have that class among their causes.
     */
    public Filter failedWith(String className) {
        return with(Condition.FAILED_WITH, className);
    }

    /** Selects the events in this state. Only {@link Outbox#waiting} accepts it. */
    public Filter state(WaitingEvent.State state) {
        return with(Condition.STATE, state);
    }

    /** Selects the dead letters with this reason. Only {@link Outbox#deadLetters} accepts it. */
    public Filter reason(DeadLetter.Reason reason) {
        return with(Condition.REASON, reason);
    }

    /** Selects the dead letters with this {@link DeadLetter.Cause#id()}. Only {@link Outbox#deadLetters} accepts it. */
    public Filter cause(String id) {
        return with(Condition.CAUSE, id);
    }

    /** The conditions and their values, as an unmodifiable map. */
    public Map<Condition, Object> conditions() {
        return conditions;
    }

    @Override
    public String toString() {
        return conditions.isEmpty() ? "all" : new EnumMap<>(conditions).toString();
    }

    private Filter with(Condition condition, Object value) {
        given(condition.name().toLowerCase(Locale.ROOT), value);
        var narrower = new EnumMap<Condition, Object>(Condition.class);
        narrower.putAll(conditions);
        narrower.merge(condition, value, (first, second) -> both(condition, first, second));
        return new Filter(Map.copyOf(narrower));
    }

    private static <T> T given(String what, T value) {
        return requireNonNull(
                value, () -> "The filter's " + what + " is null. Give a value, or leave the condition out.");
    }

    private static Object both(Condition condition, Object first, Object second) {
        if (first instanceof Instant one && second instanceof Instant other) {
            return one.isBefore(other) == (condition == Condition.FIRED_BEFORE) ? one : other;
        }
        if (first instanceof Set<?> texts && second instanceof Set<?> more) {
            return Stream.concat(texts.stream(), more.stream()).collect(Collectors.toUnmodifiableSet());
        }
        if (first instanceof Map<?, ?> headers && second instanceof Map<?, ?> more) {
            var all = new HashMap<Object, Object>(headers);
            more.forEach((name, value) -> all.merge(name, value, (one, other) -> same("header " + name, one, other)));
            return Map.copyOf(all);
        }
        return same(condition.name().toLowerCase(Locale.ROOT), first, second);
    }

    private static Object same(String what, Object first, Object second) {
        if (!first.equals(second)) {
            throw new IllegalArgumentException(
                    "No event has both the %s \"%s\" and \"%s\". Use a filter for each, or start from Filter.all()."
                            .formatted(what, first, second));
        }
        return first;
    }

    /** The kinds of condition, one for each method of a filter. A later release may add more. */
    public enum Condition {
        ID,
        QUEUE,
        HANDLER,
        KEY,
        FIRED_SINCE,
        FIRED_BEFORE,
        EXCEPTION,
        STATE,
        REASON,
        CAUSE,
        /** Its value is a {@code Class} or a {@code String}. */
        TYPE,
        /** Its value is a {@code Map<String, String>}. */
        HEADERS,
        /** Its value is a {@code Set<String>}. */
        PAYLOAD_TEXTS,
        ID_END,
        SHORT_HANDLER,
        FAILED_WITH
    }
}
