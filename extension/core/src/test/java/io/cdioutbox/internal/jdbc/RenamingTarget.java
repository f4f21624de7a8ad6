package io.cdioutbox.internal.jdbc;

import io.cdioutbox.internal.jdbc.admin.EventCopies;
import io.cdioutbox.internal.jdbc.admin.ReplayTarget;
import io.cdioutbox.internal.store.Body;
import io.cdioutbox.internal.store.Envelope;
import io.cdioutbox.internal.store.Lanes;
import io.cdioutbox.internal.store.NewRow;
import java.util.List;
import java.util.Optional;
import java.util.UUID;

/** A handler in a FIFO queue that takes every event as it is. Its names are separated by commas. */
class RenamingTarget implements ReplayTarget {
    private final String handler;

    RenamingTarget(String handler) {
        this.handler = handler;
    }

    @Override
    public List<String> names() {
        return List.of(handler.split(",", -1));
    }

    @Override
    public Optional<EventCopies> otherStore() {
        return Optional.empty();
    }

    @Override
    public long receiptTime() {
        return Rows.NOW;
    }

    @Override
    public boolean observes(String storedType) {
        return true;
    }

    @Override
    public NewRow rowFor(Envelope old, Body body) {
        String id = UUID.randomUUID().toString();
        var envelope = new Envelope(
                id, Rows.QUEUE, names().get(0), Lanes.FIFO, old.type(), 1, old.firedAt(), null, "", HEADER + "=true");
        return new NewRow(envelope, body, 0);
    }
}
