package io.cdioutbox.dashboard;

import static java.lang.System.Logger.Level.DEBUG;

import io.cdioutbox.Filter;
import io.cdioutbox.Outbox;
import io.cdioutbox.dashboard.OperatorAction.Kind;
import jakarta.json.bind.Jsonb;
import java.time.Clock;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The routes of the JSON API, for a caller who has passed the access check. It does not use the Servlet API. */
final class Api implements AutoCloseable {
    private static final System.Logger LOG = System.getLogger(Api.class.getName());

    private final Map<String, Route> routes = new HashMap<>();
    private final Options options;
    private final Overview overview;
    private final BulkJobs jobs;
    private final EventQueries queries;
    private final Actions actions;

    Api(Outbox outbox, Options options, Audit audit, Jsonb jsonb, Executor background, Clock clock) {
        this.options = options;
        overview = new Overview(outbox::statistics, outbox::health, clock);
        jobs = new BulkJobs(background);
        queries = new EventQueries(outbox, options.showPayloads(), jsonb);
        actions = new Actions(queries, jobs, overview, audit);

        routes.put("overview", new Route("GET", this::overview));
        list("waiting", outbox::waiting, JsonViews::waiting);
        list("blocked-lanes", filter -> outbox.waiting(filter).blockedLanes(), JsonViews::blocked);
        list("dead-letters", outbox::deadLetters, JsonViews::dead);
        list("history", outbox::history, JsonViews::delivered);
        get("dead-letters/causes", queries::causes);
        get("event", query -> JsonResponse.ok(queries.detail(query.only("id").required("id"))));
        get("job", query -> JsonResponse.ok(job(query).view()));

        change("waiting/retry", filter -> Change.retry(outbox.waiting(filter)));
        change("waiting/set-aside", filter -> Change.setAside(outbox.waiting(filter)));
        change("dead-letters/replay", filter -> Change.replay(outbox.deadLetters(filter)));
        change("dead-letters/discard", filter -> Change.discard(outbox.deadLetters(filter)));
        post("queue/pause", (query, user) -> actions.onQueue(query, user, Kind.PAUSE, outbox::pause));
        post("queue/resume", (query, user) -> actions.onQueue(query, user, Kind.RESUME, outbox::resume));
        post("job/stop", (query, user) -> stop(job(query)));
    }

    /** {@code path} is what follows {@code /api/}, and {@code query} is still encoded. */
    JsonResponse handle(String method, String path, @Nullable String query, String user) {
        try {
            return route(method, path).call().apply(new QueryParameters(query), user);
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
        jobs.close();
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

    private JsonResponse overview(QueryParameters query, String user) {
        query.only();
        return JsonResponse.ok(new JsonViews.Members(new LinkedHashMap<>(overview.get()))
                .with("user", user)
                .with("readOnly", options.readOnly())
                .with("job", jobs.running().map(BulkJob::view).orElse(null))
                .map());
    }

    private BulkJob job(QueryParameters query) {
        return jobs.get(query.only("id").required("id"));
    }

    private static JsonResponse stop(BulkJob job) {
        job.stop();
        return new JsonResponse(202, job.view());
    }

    private <T> void list(String path, Function<Filter, Outbox.Selection<T>> select, EventQueries.View<T> view) {
        get(path, query -> queries.page(query, select, view));
        get(path + "/count", query -> EventQueries.count(query, select::apply));
    }

    private void change(String path, Function<Filter, Change> select) {
        post(path, (query, user) -> actions.onEvents(query, user, select));
    }

    private void get(String path, Function<QueryParameters, JsonResponse> call) {
        routes.put(path, new Route("GET", (query, user) -> call.apply(query)));
    }

    private void post(String path, BiFunction<QueryParameters, String, JsonResponse> call) {
        routes.put(path, new Route("POST", call));
    }

    private record Route(String method, BiFunction<QueryParameters, String, JsonResponse> call) {}
}
