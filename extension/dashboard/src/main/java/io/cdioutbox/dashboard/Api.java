package io.cdioutbox.dashboard;

import static java.lang.System.Logger.Level.DEBUG;

import io.cdioutbox.Filter;
import io.cdioutbox.Outbox;
import io.cdioutbox.OutboxStatus;
import io.cdioutbox.dashboard.OperatorAction.Kind;
import jakarta.json.bind.Jsonb;
import java.time.Clock;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** The routes of the JSON API, for a caller who has passed the access check. It does not use the Servlet API. */
final class Api implements AutoCloseable {
    private static final System.Logger LOG = System.getLogger(Api.class.getName());

    private final Map<String, Route> routes = new HashMap<>();
    private final Options options;
    private final StoreViews stores;

    Api(Outbox outbox, Options options, Audit audit, Jsonb jsonb, Executor background, Clock clock) {
        this.options = options;
        stores = new StoreViews(outbox, store -> {
            var overview = new Overview(store::statistics, store::status, store::health, clock);
            var jobs = new BulkJobs(background);
            var queries = new EventQueries(store, options.showPayloads(), jsonb);
            return new StoreView(
                    store,
                    overview,
                    jobs,
                    queries,
                    new Actions(store, queries, jobs, overview, audit),
                    new Removals(store, overview, audit));
        });

        routes.put("stores", new Route("GET", (query, user) -> stores.list(query)));
        add("GET", "overview", this::overview);
        list("waiting", (store, filter) -> store.waiting(filter).positions(), JsonViews::waiting);
        list("blocked-lanes", (store, filter) -> store.waiting(filter).blockedLanes(), JsonViews::blocked);
        list("dead-letters", Outbox::deadLetters, JsonViews::dead);
        list("history", Outbox::history, JsonViews::delivered);
        get("dead-letters/causes", (store, query) -> store.queries().causes(query));
        get(
                "event",
                (store, query) ->
                        JsonResponse.ok(store.queries().detail(query.only("id").required("id"))));
        get("search", (store, query) -> new Search(store.outbox(), store.queries()).answer(query));
        get("handlers", Api::handlers);
        get("job", (store, query) -> JsonResponse.ok(job(store, query).view()));

        change("waiting/retry", (store, filter) -> Change.retry(store.waiting(filter)));
        change("waiting/set-aside", (store, filter) -> Change.setAside(store.waiting(filter)));
        change("dead-letters/replay", (store, filter) -> Change.replay(store.deadLetters(filter)));
        change("dead-letters/discard", (store, filter) -> Change.discard(store.deadLetters(filter)));
        changeQueue("queue/pause", Kind.PAUSE, Outbox::pause);
        changeQueue("queue/resume", Kind.RESUME, Outbox::resume);
        add("POST", "cancel", (store, query, user) -> store.removals().cancel(query, user));
        add("POST", "erase", (store, query, user) -> store.removals().erase(query, user));
        add("POST", "job/stop", (store, query, user) -> stop(job(store, query)));
    }

    /** {@code path} is what follows {@code /api/}, and {@code query} is still encoded. */
    JsonResponse handle(String method, String path, @Nullable String query, String user) {
        try {
            return route(method, path).call().apply(parameters(query), user);
        } catch (HttpException error) {
            return error.response();
        } catch (IllegalArgumentException e) {
            return JsonResponse.error(400, String.valueOf(e.getMessage()));
        } catch (RuntimeException e) {
            // The outbox logs an outage once. Every open page would repeat it every two seconds.
            LOG.log(DEBUG, "A call of the dashboard failed", e);
            return JsonResponse.error(
                    503, "The outbox did not answer: " + (e.getMessage() == null ? e : e.getMessage()));
        }
    }

    /** The one method that a path takes. */
    String methodOf(String path) {
        Route route = routes.get(path);
        return route == null ? "GET" : route.method();
    }

    @Override
    public void close() {
        stores.close();
    }

    private Route route(String method, String path) {
        Route route = routes.get(path);
        if (route == null) {
            throw HttpException.notFound("The API has no \"" + path + "\".");
        }
        if (!route.method().equals(method)) {
            throw new HttpException(405, "Use " + route.method() + " for \"" + path + "\".");
        }
        if (options.readOnly() && method.equals("POST")) {
            throw HttpException.forbidden("This dashboard is read-only, by outbox.dashboard.read-only.");
        }
        return route;
    }

    /** Whether a text is found would reveal a hidden payload, one letter after another. */
    private QueryParameters parameters(@Nullable String query) {
        var parameters = new QueryParameters(query);
        if (!options.showPayloads() && parameters.find("payload").isPresent()) {
            throw HttpException.forbidden(
                    "Payloads are hidden, so they cannot be searched. Set outbox.dashboard.show-payloads=true.");
        }
        return parameters;
    }

    private static JsonResponse handlers(StoreView store, QueryParameters query) {
        query.only();
        OutboxStatus status = store.outbox().status();
        return JsonResponse.ok(Map.of(
                "items",
                status.handlers().stream()
                        .map(handler -> JsonViews.handler(handler, status.queue(handler.queue())))
                        .toList()));
    }

    private JsonResponse overview(StoreView store, QueryParameters query, String user) {
        query.only();
        return JsonResponse.ok(
                new JsonViews.Members(new LinkedHashMap<>(store.overview().get()))
                        .with(store.outbox().store())
                        .with("user", user)
                        .with("readOnly", options.readOnly())
                        .with("showsPayloads", options.showPayloads())
                        .with("job", store.jobs().running().map(BulkJob::view).orElse(null))
                        .map());
    }

    private static BulkJob job(StoreView store, QueryParameters query) {
        return store.jobs().get(query.only("id").required("id"));
    }

    private static JsonResponse stop(BulkJob job) {
        job.stop();
        return new JsonResponse(202, job.view());
    }

    private <T> void list(
            String path, BiFunction<Outbox, Filter, Outbox.Selection<T>> select, EventQueries.View<T> view) {
        get(path, (store, query) -> store.queries().page(query, filter -> select.apply(store.outbox(), filter), view));
        get(
                path + "/count",
                (store, query) -> EventQueries.count(query, filter -> select.apply(store.outbox(), filter)));
    }

    private void change(String path, BiFunction<Outbox, Filter, Change> select) {
        add("POST", path, (store, query, user) -> store.actions()
                .onEvents(query, user, filter -> select.apply(store.outbox(), filter)));
    }

    private void changeQueue(String path, Kind kind, BiConsumer<Outbox, String> change) {
        add("POST", path, (store, query, user) -> store.actions()
                .onQueue(query, user, kind, queue -> change.accept(store.outbox(), queue)));
    }

    private void get(String path, BiFunction<StoreView, QueryParameters, JsonResponse> call) {
        add("GET", path, (store, query, user) -> call.apply(store, query));
    }

    private void add(String method, String path, StoreCall call) {
        routes.put(path, new Route(method, (query, user) -> call.answer(stores.of(query), query, user)));
    }

    private interface StoreCall {
        JsonResponse answer(StoreView store, QueryParameters query, String user);
    }

    private record Route(String method, BiFunction<QueryParameters, String, JsonResponse> call) {}
}
