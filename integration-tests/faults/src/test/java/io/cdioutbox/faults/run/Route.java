package io.cdioutbox.faults.run;

import static io.cdioutbox.Ordering.FIFO;
import static io.cdioutbox.Ordering.NONE;
import static io.cdioutbox.Ordering.PER_KEY;

import io.cdioutbox.Ordering;
import java.util.List;

/** One handler of {@link Handlers}, with its part of the load and what it is promised. */
enum Route {
    UNORDERED(6, NONE, true),
    KEYED(6, PER_KEY, true),
    QUEUED(3, FIFO, true),
    UNORDERED_BATCH(300, NONE, true),
    KEYED_BATCH(300, PER_KEY, true),
    QUEUED_BATCH(145, FIFO, true),
    UNORDERED_CALL(8, NONE, false),
    KEYED_CALL(8, PER_KEY, false),
    KEYED_BATCH_CALL(24, PER_KEY, false),
    /** A second handler of the events of {@link #KEYED}. */
    AUDIT(0, PER_KEY, true),
    /** Gets what other handlers fire. */
    FOLLOW_UP(0, PER_KEY, true),
    KEYED_INVOICE(6, PER_KEY, true),
    KEYED_INVOICE_BATCH(120, PER_KEY, true),
    QUEUED_INVOICE_BATCH(24, FIFO, true),
    UNORDERED_INVOICE_BATCH(50, NONE, true);

    /** Of a thousand events that producers fire, how many go here. */
    final int share;

    final Ordering ordering;
    final boolean transactional;

    Route(int share, Ordering ordering, boolean transactional) {
        this.share = share;
        this.ordering = ordering;
        this.transactional = transactional;
    }

    /** Whether the handler writes to the second database, so that its events cross. */
    boolean crosses() {
        return compareTo(KEYED_INVOICE) >= 0;
    }

    /** Whether this route's handler fires the entry again, to {@link #FOLLOW_UP}. */
    boolean followsUp(Entry entry) {
        return (this == KEYED && entry.position() % 3 == 0) || (this == KEYED_BATCH && entry.position() % 31 == 0);
    }

    /** Every handler that must write an entry that was fired to this route. */
    List<Route> recipientsOf(Entry entry) {
        if (this == KEYED) {
            return followsUp(entry) ? List.of(this, AUDIT, FOLLOW_UP) : List.of(this, AUDIT);
        }
        return followsUp(entry) ? List.of(this, FOLLOW_UP) : List.of(this);
    }

    /** Whether the handler throws. A few entries fail twice. */
    boolean fails(Entry entry, int attempt) {
        return attempt <= 2 && entry.position() % (share >= 100 ? 1999 : 97) == 5;
    }

    int mostPerTransaction() {
        return Math.max(10, share);
    }
}
