package io.cdioutbox.internal.jdbc.admin;

import io.cdioutbox.Outbox;
import io.cdioutbox.internal.jdbc.sql.Clause;
import io.cdioutbox.internal.jdbc.sql.RowKey;
import java.util.List;
import java.util.function.Function;

/** Lets the contract tests, which are in the parent package, reach {@link BulkUpdate}. */
public final class BulkUpdates {
    public static final int PART = BulkUpdate.PART;

    private BulkUpdates() {}

    /** Applies the change to every waiting event in the selection's database. */
    public static long run(Outbox.Waiting selection, Function<List<RowKey>, List<RowKey>> change) {
        return new BulkUpdate(((WaitingSelection) selection).jdbc, Clause.TRUE, change).run();
    }
}
