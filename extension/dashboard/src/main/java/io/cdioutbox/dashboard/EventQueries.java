package io.cdioutbox.dashboard;

import io.cdioutbox.DeadLetter;
import io.cdioutbox.Filter;
import io.cdioutbox.Outbox;
import io.cdioutbox.Page;
import io.cdioutbox.StoredEvent;
import jakarta.json.bind.Jsonb;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** The calls of the API that read events. */
final class EventQueries {
    private static final long DEFAULT_CAUSES = 100;

    private final Outbox outbox;
    private final boolean showPayloads;
    private final JsonViews summary;
    private final JsonViews detail;

    EventQueries(Outbox outbox, boolean showPayloads, Jsonb jsonb) {
        this.outbox = outbox;
        this.showPayloads = showPayloads;
        summary = new JsonViews(false, showPayloads, jsonb);
        detail = new JsonViews(true, showPayloads, jsonb);
    }

    <T> JsonResponse page(QueryParameters query, Function<Filter, Outbox.Selection<T>> select, View<T> view) {
        Outbox.Selection<T> selection =
                select.apply(query.filterAnd("sort", "size", "cursor").filter());
        String cursor = query.find("cursor").orElse(null);
        Page<T> page = selection.pageWithoutPayloads(query.sort(), query.size(), cursor);
        // Payloads may be large, and are read only to be masked in an error.
        if (!showPayloads
                && page.items().stream().anyMatch(item -> view.of(summary, item).containsKey("exception"))) {
            page = selection.page(query.sort(), query.size(), cursor);
        }
        return JsonResponse.ok(new JsonViews.Members()
                .with(
                        "items",
                        page.items().stream()
                                .map(item -> view.of(summary, item))
                                .toList())
                .with("next", page.next())
                .map());
    }

    static JsonResponse count(QueryParameters query, Function<Filter, Outbox.Selection<?>> select) {
        return JsonResponse.ok(
                Map.of("count", select.apply(query.filterAnd().filter()).count()));
    }

    JsonResponse causes(QueryParameters query) {
        var causes = outbox.deadLetters(query.filterAnd("size").filter()).causes();
        var largest = causes.stream()
                .limit(query.number("size").orElse(DEFAULT_CAUSES))
                .map(cause -> summary.cause(cause, () -> deadEvent(cause.exampleId())))
                .toList();
        return JsonResponse.ok(Map.of("items", largest, "total", causes.size()));
    }

    /**
     * Finds one event in any state. The dead letters are searched first, because they have an index on the id. They are
     * searched again in case the event was dead-lettered between the first two queries.
     */
    Map<String, Object> detail(String id) {
        Filter filter = Filter.all().id(id);
        return first(outbox.deadLetters(filter))
                .map(detail::dead)
                .or(() -> first(outbox.waiting(filter)).map(detail::waiting))
                .or(() -> first(outbox.deadLetters(filter)).map(detail::dead))
                .or(() -> first(outbox.history(filter)).map(detail::delivered))
                .orElseThrow(() -> HttpException.notFound(
                        "No event has the id \"" + id + "\". It may have been delivered or discarded."));
    }

    private Optional<StoredEvent> deadEvent(String id) {
        return first(outbox.deadLetters(Filter.all().id(id))).map(DeadLetter::event);
    }

    private static <T> Optional<T> first(Outbox.Selection<T> selection) {
        return selection.page(Page.Sort.OLDEST, 1, null).items().stream().findFirst();
    }

    /** The method of {@link JsonViews} for one kind of entry. */
    interface View<T> {
        Map<String, Object> of(JsonViews views, T entry);
    }
}
