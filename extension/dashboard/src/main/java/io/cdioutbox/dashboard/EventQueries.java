package io.cdioutbox.dashboard;

import io.cdioutbox.DeadLetter;
import io.cdioutbox.Filter;
import io.cdioutbox.Outbox;
import io.cdioutbox.Page;
import io.cdioutbox.StoredEvent;
import jakarta.json.bind.Jsonb;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The calls of the API that read events. */
final class EventQueries {
    private static final long DEFAULT_CAUSES = 100;

    private final Outbox outbox;
    private final boolean showPayloads;
    private final Jsonb jsonb;

    EventQueries(Outbox outbox, boolean showPayloads, Jsonb jsonb) {
        this.outbox = outbox;
        this.showPayloads = showPayloads;
        this.jsonb = jsonb;
    }

    <T> JsonResponse page(QueryParameters query, Function<Filter, Outbox.Selection<T>> select, View<T> view) {
        Outbox.Selection<T> selection =
                select.apply(query.filterAnd("sort", "size", "cursor").filter());
        var page = read(
                selection,
                view,
                query.sort(),
                query.size(),
                query.find("cursor").orElse(null));
        return JsonResponse.ok(new JsonViews.Members()
                .with("items", page.items())
                .with("next", page.next())
                .map());
    }

    <T> Rows read(Outbox.Selection<T> selection, View<T> view, Page.Sort sort, int size, @Nullable String cursor) {
        Rows rows = rows(selection.pageWithoutPayloads(sort, size, cursor), view);
        // Payloads may be large, and are read only to be masked in an error.
        return !showPayloads && rows.items().stream().anyMatch(item -> item.containsKey("exception"))
                ? rows(selection.page(sort, size, cursor), view)
                : rows;
    }

    private <T> Rows rows(Page<T> page, View<T> view) {
        JsonViews summary = views(false);
        return new Rows(
                page.items().stream().map(item -> view.of(summary, item)).toList(), page.next());
    }

    static JsonResponse count(QueryParameters query, Function<Filter, Outbox.Selection<?>> select) {
        return JsonResponse.ok(
                Map.of("count", select.apply(query.filterAnd().filter()).count()));
    }

    JsonResponse causes(QueryParameters query) {
        var causes = outbox.deadLetters(query.filterAnd("size").filter()).causes();
        var largest = causes.stream()
                .limit(query.number("size").orElse(DEFAULT_CAUSES))
                .map(cause -> views(false).cause(cause, () -> deadEvent(cause.exampleId())))
                .toList();
        return JsonResponse.ok(Map.of("items", largest, "total", causes.size()));
    }

    /**
     * Finds one event in any state. The dead letters are searched first, because they have an index on the id. They are
     * searched again in case the event was dead-lettered between the first two queries.
     */
    Map<String, Object> detail(String id) {
        Filter filter = Filter.all().id(id);
        JsonViews detail = views(true);
        return first(outbox.deadLetters(filter))
                .map(detail::dead)
                .or(() -> first(outbox.waiting(filter).positions()).map(detail::waiting))
                .or(() -> first(outbox.deadLetters(filter)).map(detail::dead))
                .or(() -> first(outbox.history(filter)).map(detail::delivered))
                .orElseThrow(() -> HttpException.notFound(
                        "No event has the id \"" + id + "\". It may have been delivered or discarded."));
    }

    private JsonViews views(boolean detailed) {
        return new JsonViews(detailed, showPayloads, jsonb, outbox::status);
    }

    private Optional<StoredEvent> deadEvent(String id) {
        return first(outbox.deadLetters(Filter.all().id(id))).map(DeadLetter::event);
    }

    private static <T> Optional<T> first(Outbox.Selection<T> selection) {
        return selection.page(Page.Sort.OLDEST, 1, null).items().stream().findFirst();
    }

    /** A page of a list, and the cursor of the next. */
    record Rows(List<Map<String, Object>> items, @Nullable String next) {}

    /** The method of {@link JsonViews} for one kind of entry. */
    interface View<T> {
        Map<String, Object> of(JsonViews views, T entry);
    }
}
