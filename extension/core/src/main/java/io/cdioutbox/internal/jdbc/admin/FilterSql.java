package io.cdioutbox.internal.jdbc.admin;

import io.cdioutbox.DeadLettered;
import io.cdioutbox.Filter;
import io.cdioutbox.internal.jdbc.dialect.Dialect;
import io.cdioutbox.internal.jdbc.sql.Clause;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.regex.Pattern;

/** A {@link Filter} in SQL, for any table of events. */
final class FilterSql {

    private static final List<String> QUOTING_TYPES =
            List.of(DeadLettered.class.getName(), "io.cdioutbox.dashboard.OperatorAction");

    private static final Pattern PART_OF_ID = Pattern.compile("[0-9a-f-]{1,36}");
    private static final Pattern CLASS_NAME = Pattern.compile("[\\w.$]+");

    private FilterSql() {}

    /** Translates all conditions but two: the state depends on the current time, and SQL cannot work out the cause. */
    static Clause of(Criteria criteria, Dialect dialect) {
        return all(criteria, (condition, value) -> of(condition, value, criteria, dialect));
    }

    /** As {@link #of}. With a key, it also selects the outbox's own events that quote the key in their payloads. */
    static Clause toErase(Criteria criteria, Dialect dialect) {
        Clause events = of(criteria, dialect);
        if (!criteria.filter().conditions().containsKey(Filter.Condition.KEY)) {
            return events;
        }
        Clause quoted = all(criteria, (condition, value) -> quoted(condition, value, criteria, dialect));
        return events.or(Clause.in("event_type", QUOTING_TYPES).and(quoted));
    }

    private static Clause all(Criteria criteria, BiFunction<Filter.Condition, Object, Clause> clause) {
        return new TreeMap<>(criteria.filter().conditions())
                .entrySet().stream()
                        .map(condition -> clause.apply(condition.getKey(), condition.getValue()))
                        .reduce(Clause.TRUE, Clause::and);
    }

    private static Clause of(Filter.Condition condition, Object value, Criteria criteria, Dialect dialect) {
        return switch (condition) {
            case ID -> Clause.of("delivery_id = ?", value);
            case ID_END -> idEndsWith((String) value);
            case QUEUE -> Clause.of("queue = ?", value);
            case HANDLER -> Clause.of("handler = ?", value);
            case SHORT_HANDLER -> inAnyPackage("handler", (String) value, dialect);
            case KEY -> Clause.of("{HAS_KEY}", value);
            case FIRED_SINCE -> Clause.of("fired_at >= ?", firstMillisFrom((Instant) value));
            case FIRED_BEFORE -> Clause.of("fired_at < ?", firstMillisFrom((Instant) value));
            case EXCEPTION -> Clause.of("last_exception = ?", value);
            case FAILED_WITH ->
                inAnyPackage("last_exception", (String) value, dialect).or(causedBy((String) value, dialect));
            case REASON -> Clause.of("reason = ?", ((Enum<?>) value).name());
            case TYPE -> Clause.in("event_type", criteria.typeNames());
            case HEADERS -> hasAll((Map<?, ?>) value, dialect);
            case PAYLOAD_TEXTS -> containsAll((Set<?>) value, criteria, dialect);
            case STATE, CAUSE -> Clause.TRUE;
        };
    }

    /** The condition for an event that describes another, in members that are named as the conditions are. */
    private static Clause quoted(Filter.Condition condition, Object value, Criteria criteria, Dialect dialect) {
        Function<Object, Clause> hasMember = text -> TextSearch.payloadContains(
                dialect,
                "\"%s\":\"%s\"".formatted(condition.name().toLowerCase(Locale.ROOT), text),
                criteria.ownSerializer());
        return switch (condition) {
            case ID, QUEUE, HANDLER, KEY, EXCEPTION -> hasMember.apply(value);
            case TYPE -> criteria.typeNames().stream().map(hasMember).reduce(Clause.FALSE, Clause::or);
            default -> of(condition, value, criteria, dialect);
        };
    }

    /** Throws if the filter has one of the conditions, which do not apply to these {@code entries}. */
    static void refuse(Filter filter, String entries, Filter.Condition... conditions) {
        for (Filter.Condition condition : conditions) {
            if (filter.conditions().containsKey(condition)) {
                String name = condition.name().toLowerCase(Locale.ROOT);
                throw new IllegalArgumentException(entries + " have no " + name + ". Leave it out of the filter.");
            }
        }
    }

    /** Only the characters of a UUID reach the pattern, so none is a wildcard. */
    private static Clause idEndsWith(String text) {
        return PART_OF_ID.matcher(text).matches() ? Clause.of("delivery_id LIKE ?", '%' + text) : Clause.FALSE;
    }

    /** The appended mark ties the search to the end of the name. */
    private static Clause inAnyPackage(String column, String name, Dialect dialect) {
        return Clause.of(column + " = ?", name)
                .or(dialect.contains(Clause.of(dialect.concat(column, "'<end>'")), '.' + name + "<end>"));
    }

    /** It compares only a class name at the start of a line, so it cannot be used to search the messages. */
    private static Clause causedBy(String className, Dialect dialect) {
        if (!CLASS_NAME.matcher(className).matches()) {
            return Clause.FALSE;
        }
        Clause trace = Clause.of("last_trace");
        String line = "\nCaused by: " + className;
        return dialect.contains(trace, line + ':').or(dialect.contains(trace, line + '\n'));
    }

    private static Clause hasAll(Map<?, ?> headers, Dialect dialect) {
        return headers.entrySet().stream()
                .map(header -> TextSearch.hasHeader(dialect, (String) header.getKey(), (String) header.getValue()))
                .reduce(Clause.TRUE, Clause::and);
    }

    private static Clause containsAll(Set<?> texts, Criteria criteria, Dialect dialect) {
        return texts.stream()
                .map(text -> TextSearch.payloadContains(dialect, (String) text, criteria.ownSerializer()))
                .reduce(Clause.TRUE, Clause::and);
    }

    private static long firstMillisFrom(Instant time) {
        try {
            return Math.addExact(
                    time.toEpochMilli(), time.truncatedTo(ChronoUnit.MILLIS).equals(time) ? 0 : 1);
        } catch (ArithmeticException beyondAnyRow) {
            return time.isAfter(Instant.EPOCH) ? Long.MAX_VALUE : Long.MIN_VALUE;
        }
    }
}
