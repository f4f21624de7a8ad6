package io.cdioutbox.dashboard;

import static java.util.Comparator.comparing;

import io.cdioutbox.Filter;
import io.cdioutbox.Outbox;
import io.cdioutbox.Page;
import java.time.Instant;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;

/** Collects the waiting, dead and delivered events of a key, an id or a payload's text. One request uses it, once. */
final class Search {
    private static final int MOST_OF_EACH_KIND = 100;
    private static final Pattern ID = Pattern.compile("\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}");
    private static final Pattern SHORT_ID = Pattern.compile("\\p{XDigit}{8}");

    private final Outbox outbox;
    private final EventQueries queries;
    private final Map<Object, Map<String, Object>> eventsById = new HashMap<>();
    private boolean truncated;

    Search(Outbox outbox, EventQueries queries) {
        this.outbox = outbox;
        this.queries = queries;
    }

    JsonResponse answer(QueryParameters query) {
        if (query.find("payload").isPresent()) {
            collect(query.only("payload").filter());
        } else {
            collectStory(query.only("q").required("q"));
        }
        return JsonResponse.ok(Map.of(
                "items",
                        eventsById.values().stream()
                                .sorted(comparing((Map<String, Object> event) -> (Instant) event.get("firedAt"))
                                        .thenComparing(event -> (String) event.get("id")))
                                .toList(),
                "keys", List.copyOf(keysFound()),
                "truncated", truncated,
                "keepsHistory", outbox.status().keepsHistory()));
    }

    /** An id leads to its event, and that event's key to the others. A text may well be both an id and a key. */
    private void collectStory(String text) {
        var keys = new LinkedHashSet<>(List.of(text, text.strip()));
        String id = text.strip().toLowerCase(Locale.ROOT);
        if (ID.matcher(id).matches()) {
            collect(Filter.all().id(id));
            keys.add(id);
        } else if (SHORT_ID.matcher(id).matches()) {
            collect(Filter.all().idEndingWith(id));
        }
        keys.addAll(keysFound());
        keys.forEach(key -> collect(Filter.all().key(key)));
    }

    /** The waiting events come first, so that one which is delivered or given up meanwhile is still found. */
    private void collect(Filter filter) {
        collect(outbox.waiting(filter).positions(), JsonViews::waiting);
        collect(outbox.deadLetters(filter), JsonViews::dead);
        collect(outbox.history(filter), JsonViews::delivered);
    }

    private <T> void collect(Outbox.Selection<T> selection, EventQueries.View<T> view) {
        EventQueries.Rows page = queries.read(selection, view, Page.Sort.NEWEST, MOST_OF_EACH_KIND, null);
        page.items().forEach(event -> eventsById.put(event.get("id"), event));
        truncated |= page.next() != null;
    }

    private Set<String> keysFound() {
        return new TreeSet<>(eventsById.values().stream()
                .map(event -> (String) event.get("key"))
                .filter(Objects::nonNull)
                .toList());
    }
}
