package io.cdioutbox.dashboard;

import io.cdioutbox.OutboxStatus;
import io.cdioutbox.WaitingEvent;
import io.cdioutbox.WaitingEvent.State;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;

/** What keeps a waiting event from running, with what an operator must end first at the top. */
enum WaitReason {
    NO_HANDLER,
    PAUSED,
    HELD,
    BEHIND,
    DELAYED,
    BACKOFF,
    NO_WORKER,
    BRAKED,
    RATE;

    /** All that apply. With none, the event is running or is about to. */
    static List<WaitReason> of(WaitingEvent event, boolean behind, OutboxStatus status) {
        OutboxStatus.Queue queue = status.queue(event.event().queue());
        Instant dueAt = event.dueAt();
        boolean due = dueAt == null || !dueAt.isAfter(status.at());
        return Stream.of(values())
                .filter(reason -> switch (reason) {
                    case NO_HANDLER -> event.state() == State.ORPHANED;
                    case PAUSED -> queue.paused();
                    case HELD -> queue.heldUntil() != null;
                    case BEHIND -> behind;
                    case DELAYED -> !due && event.attempts() == 0;
                    case BACKOFF -> !due && event.attempts() > 0;
                    case NO_WORKER -> !status.hasWorker();
                    case BRAKED -> due && queue.braked();
                    case RATE -> due && !queue.interval().isZero();
                })
                .toList();
    }
}
