package io.cdioutbox.internal.jdbc.sql;

import io.cdioutbox.internal.jdbc.dialect.Dialect;

/** The words in which databases differ within a statement that they share. A statement names one in braces. */
public enum SqlPlaceholder {
    /** The database's clock, in milliseconds since the epoch. */
    NOW,
    /** After ORDER BY: the most rows to return, with one parameter. */
    LIMIT,
    /** After the delivery table's name: read it through its index on queue, lane and id. */
    BY_LANE,
    /** After ORDER BY: the order of that index. H2 uses the index only if the queue is named here too. */
    LANE_ORDER,
    /** After ORDER BY: delivery ids, in the order in which they compare. */
    ID_ORDER,
    /** After a table's name: lock it through its primary key. */
    BY_KEY,
    /** Between DELETE and FROM, where {@link #BY_KEY} needs it. */
    TARGET,
    /** The condition that finds one delivery, with the parameters of {@link Dialect#key}. */
    ROW,
    /** The condition that the parameter, a text of 0 and 1, has a 1 for the row's shard. */
    IN_SHARDS,
    /** The condition that the row's key is the parameter. */
    HAS_KEY,
    /** After an INSERT: a row that is there already is no error. */
    IF_ABSENT
}
