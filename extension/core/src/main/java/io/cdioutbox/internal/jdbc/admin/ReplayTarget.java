package io.cdioutbox.internal.jdbc.admin;

import io.cdioutbox.internal.store.Body;
import io.cdioutbox.internal.store.Envelope;
import io.cdioutbox.internal.store.NewRow;
import java.util.List;
import java.util.Optional;

/** The handler to which past events are given. */
public interface ReplayTarget {
    /** The header that marks a row as a replay from the history. It is part of the stored format. */
    String HEADER = "outbox-replayed";

    /** Its name, and then its aliases. */
    List<String> names();

    /** The events of the store in which it runs, if that is another one. */
    Optional<EventCopies> otherStore();

    /** The time from which the retention of a receipt counts. By then the history no longer has its event. */
    long receiptTime();

    boolean observes(String storedType);

    /** Its own row for an event that was delivered to another handler. The row's trace has {@link #HEADER}. */
    NewRow rowFor(Envelope delivered, Body body);
}
