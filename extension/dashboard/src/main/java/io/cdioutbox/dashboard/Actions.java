package io.cdioutbox.dashboard;

import io.cdioutbox.Filter;
import io.cdioutbox.Outbox;
import io.cdioutbox.WaitingEvent;
import io.cdioutbox.dashboard.OperatorAction.Kind;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Function;

/** The calls that change something in one store, each of which is audited. */
final class Actions {
    private final Outbox outbox;
    private final EventQueries queries;
    private final BulkJobs jobs;
    private final Overview overview;
    private final Audit audit;

    Actions(Outbox outbox, EventQueries queries, BulkJobs jobs, Overview overview, Audit audit) {
        this.outbox = outbox;
        this.queries = queries;
        this.jobs = jobs;
        this.overview = overview;
        this.audit = audit;
    }

    JsonResponse onEvents(QueryParameters query, String user, Function<Filter, Change> select) {
        Change change = select.apply(query.filterAnd("all", "at-most").filter());
        long atMost = query.number("at-most").orElse(Long.MAX_VALUE);
        audit.requested(outbox.store(), user, change.kind(), query.conditions());
        var total = new AtomicLong();
        Change audited = change.beforeEachCommit(count -> {
            if (total.addAndGet(count) > atMost) {
                throw HttpException.conflict("More events have come to match than the " + atMost
                        + " that you confirmed. Look at the rest again.");
            }
            audit.record(outbox, user, change.kind(), query.conditions(), count);
        });
        return query.find("id").isPresent() ? onOne(query, audited) : onMany(query, user, audited, atMost);
    }

    JsonResponse onQueue(QueryParameters query, String user, Kind kind, Consumer<String> change) {
        String queue = query.only("queue").required("queue");
        audit.requested(outbox.store(), user, kind, query.conditions());
        try {
            audit.atomically(() -> {
                change.accept(queue);
                audit.record(outbox, user, kind, query.conditions(), 1);
            });
        } catch (IllegalArgumentException unknownQueue) {
            throw HttpException.notFound(String.valueOf(unknownQueue.getMessage()));
        }
        overview.changed();
        return JsonResponse.ok(Map.of("count", 1));
    }

    private JsonResponse onOne(QueryParameters query, Change change) {
        long count = change.work().applyAsLong(progress -> {});
        if (count == 0) {
            Map<String, Object> event = queries.detail(query.required("id"));
            Object state = event.get("state");
            if (change.kind() == Kind.RETRY && state instanceof WaitingEvent.State) {
                throw HttpException.conflict("The event is due already: "
                        + (event.get("waitsFor") instanceof List<?> reasons && !reasons.isEmpty()
                                ? "it waits for another reason, " + reasons + "."
                                : "it is running, or waits for its turn."));
            }
            throw HttpException.conflict("The event has moved on: it is " + state + " now. Look at it again.");
        }
        overview.changed();
        return JsonResponse.ok(Map.of("count", count));
    }

    private JsonResponse onMany(QueryParameters query, String user, Change change, long atMost) {
        if (query.conditions().isEmpty() && !query.find("all").orElse("").equals("true")) {
            throw HttpException.badRequest("Give an id or a filter, or all=true for every event.");
        }
        long total = count(change, atMost);
        // The job may have to wait for a thread, while more events come.
        Change confirmed = atMost == Long.MAX_VALUE ? change : change.after(() -> count(change, atMost));
        var job = new BulkJob(outbox.store(), user, confirmed, total, overview::changed);
        jobs.start(job);
        return new JsonResponse(202, job.view());
    }

    private static long count(Change change, long atMost) {
        return requireConfirmed(change.selection().count(), atMost);
    }

    static long requireConfirmed(long total, long atMost) {
        if (total > atMost) {
            throw HttpException.conflict(total + " events match now, more than the " + atMost
                    + " that you confirmed. Look at them again, or narrow the filter.");
        }
        return total;
    }
}
