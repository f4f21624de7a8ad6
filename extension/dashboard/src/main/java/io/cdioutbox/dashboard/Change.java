package io.cdioutbox.dashboard;

import io.cdioutbox.Outbox;
import io.cdioutbox.dashboard.OperatorAction.Kind;
import java.util.function.IntConsumer;
import java.util.function.LongConsumer;
import java.util.function.ToLongFunction;

/**
 * What an operator asks to be done to the events that a filter selects.
 *
 * @param work makes the change, reports its progress to the consumer, and returns the number of changed events
 */
record Change(Kind kind, Outbox.Selection<?> selection, ToLongFunction<LongConsumer> work) {

    static Change retry(Outbox.Waiting events) {
        return new Change(Kind.RETRY, events, events::retryNow);
    }

    static Change setAside(Outbox.Waiting events) {
        return new Change(Kind.SET_ASIDE, events, events::setAside);
    }

    static Change replay(Outbox.DeadLetters letters) {
        return new Change(Kind.REPLAY, letters, letters::replay);
    }

    static Change discard(Outbox.DeadLetters letters) {
        return new Change(Kind.DISCARD, letters, letters::discard);
    }

    /** The same change, which runs {@code check} first and does nothing if that throws. */
    Change after(Runnable check) {
        return new Change(kind, selection, progress -> {
            check.run();
            return work.applyAsLong(progress);
        });
    }

    /** The same change, which calls {@code step} at the end of each transaction, with that transaction's count. */
    Change beforeEachCommit(IntConsumer step) {
        return new Change(kind, selection, progress -> work.applyAsLong(new WithStep(progress, step)));
    }

    private record WithStep(LongConsumer progress, IntConsumer step) implements Outbox.Progress {

        @Override
        public void beforeCommit(int count) {
            step.accept(count);
        }

        @Override
        public void accept(long count) {
            progress.accept(count);
        }
    }
}
