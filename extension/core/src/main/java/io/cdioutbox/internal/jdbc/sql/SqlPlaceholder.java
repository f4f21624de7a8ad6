package io.cdioutbox.internal.jdbc.sql;

/** A part of a shared statement that each dialect writes its own way. A statement names it in braces: {@code {NOW}}. */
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
    /** The condition that finds one delivery. The dialect turns a {@link RowKey} into its parameters. */
    ROW,
    /** The condition that the parameter, a text of 0 and 1, has a 1 for the row's shard. */
    IN_SHARDS,
    /** The condition that the row's key is the parameter. */
    HAS_KEY,
    /** The last 32 characters of {@code last_trace}, as a text that can be compared. */
    TRACE_HASH,
    /** After an INSERT: ignore a row whose key exists already. */
    IF_ABSENT
}
