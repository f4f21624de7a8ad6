package io.cdioutbox.testing;

import io.cdioutbox.DeadLetter;
import io.cdioutbox.Failure;
import io.cdioutbox.StoreId;
import io.cdioutbox.StoredEvent;
import io.cdioutbox.WaitingEvent;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Describes what became of a test's events, for the message of a failed assertion. */
record FailureReport(
        List<String> fired,
        List<Object> cancelled,
        List<Object> replaced,
        Map<StoreId, List<WaitingEvent>> waiting,
        Map<StoreId, List<DeadLetter>> dead,
        Instant now) {

    private static final int MAX_LINES = 20;
    private static final int MAX_TEXT = 200;

    String text() {
        return section("Fired", fired.stream().map(FailureReport::shorten).toList())
                + sectionIfAny("Cancelled", cancelled)
                + sectionIfAny("Replaced", replaced)
                + section("Waiting", lines(waiting, this::describe))
                + section("Dead letters", lines(dead, FailureReport::describe));
    }

    private static <T> List<String> lines(Map<StoreId, List<T>> byStore, Function<T, String> line) {
        var lines = new ArrayList<String>();
        byStore.forEach((store, items) -> {
            var place = byStore.size() == 1 ? "" : "[" + store + "] ";
            items.forEach(item -> lines.add(place + line.apply(item)));
        });
        return lines;
    }

    private static String sectionIfAny(String title, List<Object> events) {
        return events.isEmpty()
                ? ""
                : section(
                        title,
                        events.stream().map(event -> shorten(event.toString())).toList());
    }

    private static String section(String title, List<String> lines) {
        var text = new StringBuilder("\n" + title + (lines.isEmpty() ? ": none" : ":"));
        lines.stream().limit(MAX_LINES).forEach(line -> text.append("\n  ").append(line));
        if (lines.size() > MAX_LINES) {
            text.append("\n  and ").append(lines.size() - MAX_LINES).append(" more");
        }
        return text.toString();
    }

    private String describe(WaitingEvent event) {
        var dueAt = event.dueAt();
        var due = dueAt == null || !dueAt.isAfter(now) ? "" : ", due in " + Duration.between(now, dueAt);
        return describe(event.event(), event.state() + due, event.attempts(), event.lastFailure());
    }

    private static String describe(DeadLetter letter) {
        return describe(letter.event(), letter.reason().name(), letter.attempts(), letter.lastFailure());
    }

    private static String describe(StoredEvent event, String state, int attempts, @Nullable Failure failure) {
        var cause = failure == null
                ? ""
                : "; attempt " + attempts + " threw "
                        + shorten(failure.trace().lines().findFirst().orElse(failure.exception()));
        return shorten(event.payload()) + " for " + event.handler() + ": " + state + cause;
    }

    private static String shorten(String text) {
        return text.length() <= MAX_TEXT ? text : text.substring(0, MAX_TEXT) + "...";
    }
}
