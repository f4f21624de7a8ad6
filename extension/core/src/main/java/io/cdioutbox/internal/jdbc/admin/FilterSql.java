package io.cdioutbox.internal.jdbc.admin;

import io.cdioutbox.Filter;
import io.cdioutbox.internal.jdbc.sql.Clause;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;

/** A {@link Filter} in SQL, for any table of events. */
final class FilterSql {

    private FilterSql() {}

    /** Translates all conditions but two: the state depends on the current time, and SQL cannot work out the cause. */
    static Clause of(Filter filter) {
        Clause all = Clause.TRUE;
        for (Map.Entry<Filter.Condition, Object> condition : new TreeMap<>(filter.conditions()).entrySet()) {
            Object value = condition.getValue();
            all = all.and(
                    switch (condition.getKey()) {
                        case ID -> Clause.of("delivery_id = ?", value);
                        case QUEUE -> Clause.of("queue = ?", value);
                        case HANDLER -> Clause.of("handler = ?", value);
                        case KEY -> Clause.of("{HAS_KEY}", value);
                        case FIRED_SINCE -> Clause.of("fired_at >= ?", firstMillisFrom((Instant) value));
                        case FIRED_BEFORE -> Clause.of("fired_at < ?", firstMillisFrom((Instant) value));
                        case EXCEPTION -> Clause.of("last_exception = ?", value);
                        case REASON -> Clause.of("reason = ?", ((Enum<?>) value).name());
                        case STATE, CAUSE -> Clause.TRUE;
                    });
        }
        return all;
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

    private static long firstMillisFrom(Instant time) {
        try {
            return Math.addExact(
                    time.toEpochMilli(), time.truncatedTo(ChronoUnit.MILLIS).equals(time) ? 0 : 1);
        } catch (ArithmeticException beyondAnyRow) {
            return time.isAfter(Instant.EPOCH) ? Long.MAX_VALUE : Long.MIN_VALUE;
        }
    }
}
