package io.cdioutbox.dashboard;

import static java.util.stream.Collectors.joining;

import io.cdioutbox.BlockedLane;
import io.cdioutbox.DeadLetter;
import io.cdioutbox.DeliveredEvent;
import io.cdioutbox.Erasure;
import io.cdioutbox.Failure;
import io.cdioutbox.Health;
import io.cdioutbox.LanePosition;
import io.cdioutbox.OutboxStatus;
import io.cdioutbox.Statistics;
import io.cdioutbox.StoreId;
import io.cdioutbox.StoredEvent;
import io.cdioutbox.WaitingEvent;
import jakarta.json.bind.Jsonb;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Turns events into the JSON of the API. The API sends no part of an event that is not named here. An instance serves
 * one query, and reads the outbox's status after it.
 */
final class JsonViews {
    private static final String CAUSED_BY = "Caused by: ";

    private final boolean detailed;
    private final boolean showPayloads;
    private final Jsonb jsonb;
    private final Supplier<OutboxStatus> source;
    private @Nullable OutboxStatus status;

    /** A list has a failure's messages. A detail has its stack trace too, and may have the payload and headers. */
    JsonViews(boolean detailed, boolean showPayloads, Jsonb jsonb, Supplier<OutboxStatus> source) {
        this.detailed = detailed;
        this.showPayloads = showPayloads;
        this.jsonb = jsonb;
        this.source = source;
    }

    Map<String, Object> waiting(LanePosition position) {
        return waiting(position.event(), position.head()).map();
    }

    Map<String, Object> blocked(BlockedLane lane) {
        return waiting(lane.head(), null).with("behind", lane.behind()).map();
    }

    private Members waiting(WaitingEvent waiting, @Nullable WaitingEvent head) {
        if (status == null) {
            status = source.get();
        }
        OutboxStatus.Queue queue = status.queue(waiting.event().queue());
        return event(waiting.event(), waiting.lastFailure())
                .with("state", waiting.state())
                .with("attempts", waiting.attempts())
                .with("dueAt", waiting.dueAt())
                .with("named", waiting.named())
                .with("waitsFor", WaitReason.of(waiting, head != null, status))
                .with("head", head == null ? null : Map.of("id", head.event().id(), "state", head.state()))
                .with("heldUntil", queue.heldUntil())
                .with("callsPerSecond", callsPerSecond(queue));
    }

    Map<String, Object> dead(DeadLetter letter) {
        return event(letter.event(), letter.lastFailure())
                .with("state", "DEAD")
                .with("reason", letter.reason())
                .with("attempts", letter.attempts())
                .with("deadAt", letter.deadAt())
                .map();
    }

    Map<String, Object> delivered(DeliveredEvent delivered) {
        return event(delivered.event(), delivered.lastFailure())
                .with("state", "DELIVERED")
                .with("attempts", delivered.attempts())
                .with("deliveredAt", delivered.deliveredAt())
                .map();
    }

    /** {@code example} finds the event whose values the message must not show. */
    Map<String, Object> cause(DeadLetter.Cause cause, Supplier<Optional<StoredEvent>> example) {
        return failure(cause.example(), example)
                .with("cause", cause.id())
                .with("messagesVary", cause.messagesVary())
                .with("queue", cause.queue())
                .with("handler", cause.handler())
                .with("reason", cause.reason())
                .with("count", cause.count())
                .with("lastDeadAt", cause.lastDeadAt())
                .map();
    }

    static Map<String, Object> queue(Statistics.Queue queue, OutboxStatus.Queue status, Map<String, Object> rates) {
        return new Members(new LinkedHashMap<>(rates))
                .with("name", queue.name())
                .with("waiting", queue.waiting())
                .with("retrying", queue.retrying())
                .with("delayed", queue.delayed())
                .with("orphaned", queue.orphaned())
                .with("blockedLanes", queue.blockedLanes())
                .with("dead", queue.dead())
                .with("oldestMillis", queue.oldest().toMillis())
                .with("paused", queue.paused())
                .with("heldUntil", queue.heldUntil())
                .with("braked", status.braked())
                .with("callsPerSecond", callsPerSecond(status))
                .map();
    }

    static Map<String, Object> handler(OutboxStatus.Handler handler, OutboxStatus.Queue queue) {
        StoreId store = handler.store();
        return new Members()
                .with("name", handler.name())
                .with("type", handler.eventType())
                .with("eventClass", handler.eventClass().getName())
                .with("queue", handler.queue())
                .with("ordering", handler.ordering())
                .with("transactional", handler.transactional())
                .with("takesBatches", handler.takesBatches())
                .with("runsIn", store == null ? null : store.name())
                .with("callsPerSecond", callsPerSecond(queue))
                .map();
    }

    static Map<String, Object> erasure(Erasure erasure) {
        return new Members()
                .with("count", erasure.total())
                .with("waiting", erasure.waiting())
                .with("deadLetters", erasure.deadLetters())
                .with("history", erasure.history())
                .with("archive", erasure.archive())
                .with("beyondReach", erasure.beyondReach())
                .map();
    }

    private static @Nullable Double callsPerSecond(OutboxStatus.Queue queue) {
        return queue.interval().isZero() ? null : 1e9 / queue.interval().toNanos();
    }

    static Map<String, Object> node(Statistics.Node node) {
        return Map.of("id", node.id(), "worker", node.worker(), "shares", node.shares());
    }

    static Map<String, Object> finding(Health.Finding finding) {
        return Map.of("subject", finding.subject(), "status", finding.status(), "detail", finding.detail());
    }

    private Members event(StoredEvent event, @Nullable Failure failure) {
        boolean withPayload = detailed && showPayloads;
        return failure(failure, () -> Optional.of(event))
                .with("id", event.id())
                .with("queue", event.queue())
                .with("handler", event.handler())
                .with("type", event.type())
                .with("version", event.version())
                .with("key", event.key())
                .with("firedAt", event.firedAt())
                .with("headers", withPayload ? event.headers() : null)
                .with("payload", withPayload ? event.payload() : null);
    }

    private Members failure(@Nullable Failure failure, Supplier<Optional<StoredEvent>> event) {
        if (failure == null) {
            return new Members();
        }
        // Without its event, nothing in a trace is known to be safe.
        String trace = showPayloads
                ? failure.trace()
                : event.get()
                        .map(quoted -> PayloadMask.apply(failure.trace(), quoted, jsonb))
                        .orElse("");
        return new Members()
                .with("exception", failure.exception())
                .with("message", message(failure.exception(), trace))
                .with("rootCause", rootCause(trace))
                .with("trace", detailed ? trace : null);
    }

    private static String message(String exception, String trace) {
        String text = untilFrames(trace);
        return text.startsWith(exception) ? text.substring(exception.length()).replaceFirst("^: ", "") : text;
    }

    private static @Nullable String rootCause(String trace) {
        int at = trace.lastIndexOf('\n' + CAUSED_BY);
        return at < 0 ? null : untilFrames(trace.substring(at + 1 + CAUSED_BY.length()));
    }

    private static String untilFrames(String trace) {
        return trace.lines()
                .takeWhile(line -> !line.startsWith("\tat ") && !line.startsWith(CAUSED_BY))
                .map(String::strip)
                .collect(joining(" "));
    }

    /** A JSON object that leaves out what is null. */
    record Members(Map<String, Object> map) {

        Members() {
            this(new LinkedHashMap<>());
        }

        Members with(String name, @Nullable Object value) {
            if (value != null) {
                map.put(name, value);
            }
            return this;
        }

        Members with(StoreId store) {
            map.putAll(StoreParameter.unlessDefault(store));
            return this;
        }
    }
}
