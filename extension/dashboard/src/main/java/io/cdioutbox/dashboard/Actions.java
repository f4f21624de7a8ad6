package io.cdioutbox.dashboard;

import io.cdioutbox.Filter;
import io.cdioutbox.WaitingEvent;
import io.cdioutbox.dashboard.OperatorAction.Kind;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Function;

/** The calls that change something, each of which is audited. */
final class Actions {
    private final Lists lists;
    private final Jobs jobs;
    private final Overview overview;
    private final Audit audit;

    Actions(Lists lists, Jobs jobs, Overview overview, Audit audit) {
        this.lists = lists;
        this.jobs = jobs;
        this.overview = overview;
        this.audit = audit;
    }

    Reply onEvents(Query query, String user, Function<Filter, Change> select) {
        Change change = select.apply(query.filterAnd("all", "at-most").filter());
        long atMost = query.number("at-most").orElse(Long.MAX_VALUE);
        audit.requested(user, change.kind(), query.conditions());
        var total = new AtomicLong();
        Change audited = change.beforeEachCommit(count -> {
            if (total.addAndGet(count) > atMost) {
                throw Refusal.conflict("More events have come to match than the " + atMost
                        + " that you confirmed. Look at the rest again.");
            }
            audit.record(user, change.kind(), query.conditions(), count);
        });
        return query.find("id").isPresent() ? onOne(query, audited) : onMany(query, user, audited, atMost);
    }

    Reply onQueue(Query query, String user, Kind kind, Consumer<String> change) {
        String queue = query.only("queue").required("queue");
        audit.requested(user, kind, query.conditions());
        try {
            audit.atomically(() -> {
                change.accept(queue);
                audit.record(user, kind, query.conditions(), 1);
            });
        } catch (IllegalArgumentException unknownQueue) {
            throw Refusal.notFound(String.valueOf(unknownQueue.getMessage()));
        }
        overview.changed();
        return Reply.ok(Map.of("count", 1));
    }

    private Reply onOne(Query query, Change change) {
        long count = change.work().applyAsLong(progress -> {});
        if (count == 0) {
            Object state = lists.detail(query.required("id")).get("state");
            if (change.kind() == Kind.RETRY && state instanceof WaitingEvent.State) {
                throw Refusal.conflict("The event is due already: it is running, or waits for its turn.");
            }
            throw Refusal.conflict("The event has moved on: it is " + state + " now. Look at it again.");
        }
        overview.changed();
        return Reply.ok(Map.of("count", count));
    }

    private Reply onMany(Query query, String user, Change change, long atMost) {
        if (query.conditions().isEmpty() && !query.find("all").orElse("").equals("true")) {
            throw Refusal.badRequest("Give an id or a filter, or all=true for every event.");
        }
        long total = count(change, atMost);
        // The job may have to wait for a thread, while more events come.
        Change confirmed = atMost == Long.MAX_VALUE ? change : change.after(() -> count(change, atMost));
        var job = new Job(user, confirmed, total, overview::changed);
        jobs.start(job);
        return new Reply(202, job.view());
    }

    private static long count(Change change, long atMost) {
        long total = change.selection().count();
        if (total > atMost) {
            throw Refusal.conflict(total + " events match now, more than the " + atMost
                    + " that you confirmed. Look at them again, or narrow the filter.");
        }
        return total;
    }
}
