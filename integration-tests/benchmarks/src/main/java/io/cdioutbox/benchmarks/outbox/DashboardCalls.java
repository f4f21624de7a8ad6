package io.cdioutbox.benchmarks.outbox;

import static io.cdioutbox.Page.Sort.MOST_ATTEMPTS;
import static io.cdioutbox.Page.Sort.OLDEST;

import io.cdioutbox.DeadLetter;
import io.cdioutbox.Filter;
import io.cdioutbox.Outbox;
import io.cdioutbox.Page;
import io.cdioutbox.WaitingEvent;
import io.cdioutbox.benchmarks.trial.Figure;
import io.cdioutbox.benchmarks.trial.Trial;
import java.util.List;
import java.util.function.LongSupplier;

/** Times the work behind each call of the dashboard, on a large backlog in blocked lanes and as many dead letters. */
public final class DashboardCalls {
    public static final List<String> NAMES =
            List.of("statistics", "count", "page", "search", "blocked", "detail", "retry", "dead-page", "causes");

    private static final int PAGE_SIZE = 50;
    private static final int CAUSES = 10;

    private final Trial trial;

    private DashboardCalls(Trial trial) {
        this.trial = trial;
    }

    public static void time(Trial trial, CdiOutbox system) throws Exception {
        int rows = Conditions.fillLarge(trial, system);
        StoredRows.blockEveryLane(trial);
        StoredRows.copyToDeadLetters(trial, CAUSES);
        trial.execute("VACUUM");
        Conditions.settle(trial);
        for (int run = 0; run < trial.size().runs(); run++) {
            new DashboardCalls(trial).timeEach(system.outbox(), rows);
        }
    }

    private void timeEach(Outbox outbox, int rows) {
        var waiting = outbox.waiting(Filter.all());
        var delayed = outbox.waiting(Filter.all().state(WaitingEvent.State.DELAYED));
        var dead = outbox.deadLetters(Filter.all());
        String id = waiting.page(OLDEST, 1, null).items().get(0).event().id();
        var one = outbox.waiting(Filter.all().id(id));

        call("statistics", rows, () -> outbox.statistics().waiting());
        call("count", rows, waiting::count);
        call("page", PAGE_SIZE, () -> pageSize(waiting, OLDEST));
        call("search", 0, () -> pageSize(delayed, MOST_ATTEMPTS));
        call("blocked", PAGE_SIZE, () -> pageSize(waiting.blockedLanes(), OLDEST));
        call("detail", 1, () -> pageSize(one, OLDEST));
        call("retry", 0, one::retryNow); // The event is due, so the call is all search.
        call("dead-page", PAGE_SIZE, () -> pageSize(dead, OLDEST));
        call("causes", rows, () -> dead.causes().stream()
                .mapToLong(DeadLetter.Cause::count)
                .sum());
    }

    private static int pageSize(Outbox.Selection<?> selection, Page.Sort sort) {
        return selection.pageWithoutPayloads(sort, PAGE_SIZE, null).items().size();
    }

    private void call(String name, long expected, LongSupplier work) {
        long start = System.nanoTime();
        long found = work.getAsLong();
        trial.report(Figure.time("-" + name, System.nanoTime() - start));
        Conditions.check(name, expected, found);
    }
}
