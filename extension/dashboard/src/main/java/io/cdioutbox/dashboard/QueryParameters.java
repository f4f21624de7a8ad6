package io.cdioutbox.dashboard;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Map.entry;

import io.cdioutbox.DeadLetter;
import io.cdioutbox.Filter;
import io.cdioutbox.Page;
import io.cdioutbox.StoreId;
import io.cdioutbox.WaitingEvent;
import java.math.BigInteger;
import java.net.URLDecoder;
import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.BiFunction;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The parameters of a request. They are decoded here because servers differ in the character set that they assume.
 * One that is unknown or repeated is refused: a mistyped filter must not widen what is discarded.
 */
final class QueryParameters {
    private static final int DEFAULT_SIZE = 50;
    private static final Pattern SHORT_HANDLER = Pattern.compile("[A-Z][^.]*#.+");
    private static final Map<String, BiFunction<Filter, String, Filter>> CONDITIONS = Map.ofEntries(
            entry("id", Filter::id),
            entry("queue", Filter::queue),
            entry(
                    "handler",
                    (filter, name) ->
                            SHORT_HANDLER.matcher(name).matches() ? filter.shortHandler(name) : filter.handler(name)),
            entry("key", Filter::key),
            entry("exception", (filter, name) -> name.contains(".") ? filter.exception(name) : filter.failedWith(name)),
            entry("error", Filter::failedWith),
            entry("payload", Filter::payloadContaining),
            entry("cause", Filter::cause),
            entry("since", (filter, text) -> filter.firedSince(time("since", text))),
            entry("before", (filter, text) -> filter.firedBefore(time("before", text))),
            entry("state", (filter, text) -> filter.state(choice("state", text, WaitingEvent.State.values()))),
            entry("reason", (filter, text) -> filter.reason(choice("reason", text, DeadLetter.Reason.values()))));

    private final Map<String, String> values = new TreeMap<>();
    private final Optional<StoreId> store;

    QueryParameters(@Nullable String text) {
        for (String pair : text == null ? new String[0] : text.split("&", -1)) {
            String[] parts = pair.split("=", 2);
            if (!pair.isEmpty() && values.put(decode(parts[0]), parts.length == 1 ? "" : decode(parts[1])) != null) {
                throw HttpException.badRequest(
                        "The parameter \"" + decode(parts[0]) + "\" is given twice. Give it once.");
            }
        }
        store = StoreParameter.find(values);
        boolean hasStore = values.remove(StoreParameter.STORE) != null;
        boolean hasTenant = values.remove(StoreParameter.TENANT) != null;
        if (hasStore && hasTenant) {
            throw HttpException.badRequest("Give either store or tenant, not both.");
        }
    }

    /** The store that the request names. Every call takes these two parameters, and they are no part of a filter. */
    Optional<StoreId> store() {
        return store;
    }

    /** Refuses any parameter but these. */
    QueryParameters only(String... names) {
        var allowed = new TreeSet<>(List.of(names));
        for (String name : values.keySet()) {
            if (!allowed.contains(name)) {
                throw HttpException.badRequest(
                        "There is no parameter \"" + name + "\" here. There are " + allowed + ".");
            }
        }
        return this;
    }

    /** Refuses any parameter but a filter's and these. */
    QueryParameters filterAnd(String... names) {
        var allowed = new TreeSet<>(CONDITIONS.keySet());
        allowed.addAll(List.of(names));
        return only(allowed.toArray(String[]::new));
    }

    /** The filter as it was written. */
    Map<String, String> conditions() {
        var conditions = new TreeMap<>(values);
        conditions.keySet().retainAll(CONDITIONS.keySet());
        return Map.copyOf(conditions);
    }

    Filter filter() {
        Filter filter = Filter.all();
        for (var condition : CONDITIONS.entrySet()) {
            String text = values.get(condition.getKey());
            filter = text == null ? filter : condition.getValue().apply(filter, text);
        }
        return filter;
    }

    Page.Sort sort() {
        return find("sort")
                .map(text -> choice("sort", text, Page.Sort.values()))
                .orElse(Page.Sort.OLDEST);
    }

    int size() {
        return (int) Math.min(number("size").orElse((long) DEFAULT_SIZE), Page.MAX_SIZE);
    }

    Optional<Long> number(String name) {
        return find(name).map(text -> {
            if (!text.matches("[0-9]{1,100}")) {
                throw HttpException.badRequest(name + " must be a whole number, but is \"" + text + "\".");
            }
            return new BigInteger(text).min(BigInteger.valueOf(Long.MAX_VALUE)).longValue();
        });
    }

    Optional<Instant> time(String name) {
        return find(name).map(text -> time(name, text));
    }

    Optional<String> find(String name) {
        return Optional.ofNullable(values.get(name));
    }

    String required(String name) {
        return find(name).orElseThrow(() -> HttpException.badRequest("Give the parameter \"" + name + "\"."));
    }

    private static String decode(String text) {
        try {
            return URLDecoder.decode(text, UTF_8);
        } catch (IllegalArgumentException e) {
            throw HttpException.badRequest("\"" + text + "\" is not URL-encoded. Write % as %25.");
        }
    }

    private static Instant time(String name, String text) {
        try {
            return Instant.parse(text);
        } catch (DateTimeParseException e) {
            throw HttpException.badRequest(
                    name + " must be a time such as 2027-01-31T03:00:00Z, but is \"" + text + "\".");
        }
    }

    private static <E extends Enum<E>> E choice(String name, String text, E[] choices) {
        String wanted = text.toUpperCase(Locale.ROOT).replace('-', '_');
        return Arrays.stream(choices)
                .filter(choice -> choice.name().equals(wanted))
                .findFirst()
                .orElseThrow(() -> HttpException.badRequest(
                        name + " must be one of " + Arrays.toString(choices) + ", but is \"" + text + "\"."));
    }
}
