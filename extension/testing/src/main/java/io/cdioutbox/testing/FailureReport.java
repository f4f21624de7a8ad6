package io.cdioutbox.testing;

import io.cdioutbox.DeadLetter;
import io.cdioutbox.Failure;
import io.cdioutbox.StoredEvent;
import io.cdioutbox.WaitingEvent;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Describes the fired, waiting and dead-lettered events, for the message of a failed assertion. */
record FailureReport(List<String> fired, List<WaitingEvent> waiting, List<DeadLetter> dead, Instant now) {

    private static final int MAX_LINES = 20;
    private static final int MAX_TEXT = 200;

    String text() {
        return section("Fired", fired, FailureReport::shorten)
                + section("Waiting", waiting, this::describe)
                + section("Dead letters", dead, FailureReport::describe);
    }

    private static <T> String section(String title, List<T> items, Function<T, String> line) {
        var text = new StringBuilder("\n" + title + (items.isEmpty() ? ": none" : ":"));
        items.stream().limit(MAX_LINES).forEach(item -> text.append("\n  ").append(line.apply(item)));
        if (items.size() > MAX_LINES) {
            text.append("\n  and ").append(items.size() - MAX_LINES).append(" more");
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
