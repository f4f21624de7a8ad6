package io.cdioutbox;

import java.time.Instant;
import java.util.EnumMap;
import java.util.Locale;
import java.util.Map;

/**
 * Selects the stored events that meet all of its conditions. It is immutable: each method returns a narrower filter.
 * Of two bounds on the time of firing, the narrower holds. Any other condition throws an {@link
 * IllegalArgumentException} if it is given a second, different value, since no event could have both.
 *
 * <pre>{@code
 * outbox.deadLetters(Filter.all().queue("payments").exception(SocketTimeoutException.class)).replay();
 * }</pre>
 */
public final class Filter {
    private static final Filter ALL = new Filter(Map.of());

    private final Map<Condition, Object> conditions;

    private Filter(Map<Condition, Object> conditions) {
        this.conditions = conditions;
    }

    /** The filter with no condition. */
    public static Filter all() {
        return ALL;
    }

    /** The one with this {@link Delivery#id()}. */
    public Filter id(String id) {
        return with(Condition.ID, id);
    }

    /** Those in this queue. */
    public Filter queue(String queue) {
        return with(Condition.QUEUE, queue);
    }

    /** Those stored for this handler. */
    public Filter handler(String handler) {
        return with(Condition.HANDLER, handler);
    }

    /** Those whose key has exactly this text. */
    public Filter key(String key) {
        return with(Condition.KEY, key);
    }

    /** Those fired at this time or later. */
    public Filter firedSince(Instant time) {
        return with(Condition.FIRED_SINCE, time);
    }

    /** Those fired before this time. */
    public Filter firedBefore(Instant time) {
        return with(Condition.FIRED_BEFORE, time);
    }

    /** Those whose last failure was of exactly this class. */
    public Filter exception(Class<? extends Throwable> type) {
        return exception(type.getName());
    }

    /** Those whose last failure was of the class with this name. */
    public Filter exception(String className) {
        return with(Condition.EXCEPTION, className);
    }

    /** The waiting events in this state. */
    public Filter state(WaitingEvent.State state) {
        return with(Condition.STATE, state);
    }

    /** The dead letters with this reason. */
    public Filter reason(DeadLetter.Reason reason) {
        return with(Condition.REASON, reason);
    }

    /** The dead letters of the cause with this {@link DeadLetter.Cause#id()}. */
    public Filter cause(String id) {
        return with(Condition.CAUSE, id);
    }

    /** The conditions, each with its value. */
    public Map<Condition, Object> conditions() {
        return conditions;
    }

    @Override
    public String toString() {
        return conditions.isEmpty() ? "all" : new EnumMap<>(conditions).toString();
    }

    private Filter with(Condition condition, Object value) {
        var narrower = new EnumMap<Condition, Object>(Condition.class);
        narrower.putAll(conditions);
        narrower.merge(condition, value, (first, second) -> both(condition, first, second));
        return new Filter(Map.copyOf(narrower));
    }

    private static Object both(Condition condition, Object first, Object second) {
        if (first instanceof Instant one && second instanceof Instant other) {
            return one.isBefore(other) == (condition == Condition.FIRED_BEFORE) ? one : other;
        }
        if (!first.equals(second)) {
            throw new IllegalArgumentException(
                    "No event has both the %s \"%s\" and \"%s\". Use a filter for each, or start from Filter.all()."
                            .formatted(condition.name().toLowerCase(Locale.ROOT), first, second));
        }
        return first;
    }

    /** The kinds of condition, one for each method of a filter. */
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
        CAUSE
    }
}
