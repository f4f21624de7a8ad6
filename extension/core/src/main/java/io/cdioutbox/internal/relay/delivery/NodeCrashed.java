package io.cdioutbox.internal.relay.delivery;

import io.cdioutbox.Failure;
import io.cdioutbox.internal.store.Row;

/** The failure of an attempt whose start was recorded, and whose end never was. */
public final class NodeCrashed extends Exception {
    private static final long serialVersionUID = 1;

    /** Part of the stored format, whatever this class is called. */
    private static final String STORED_NAME = "io.cdioutbox.internal.relay.NodeCrashed";

    public NodeCrashed() {
        super("The node stopped during this attempt, without recording an outcome", null, false, false);
    }

    public Failure asStored() {
        return new Failure(STORED_NAME, STORED_NAME + ": " + getMessage() + '\n');
    }

    /** Whether the row was running in a crash, and so may be its cause. */
    public static boolean wasRunningInCrash(Row row) {
        return STORED_NAME.equals(row.lastException());
    }
}
