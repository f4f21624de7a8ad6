package io.cdioutbox.internal.jdbc.table;

import io.cdioutbox.internal.jdbc.sql.Clause;
import java.util.List;
import java.util.LongSummaryStatistics;

/**
 * Identifies a row of the dead letters, the history or the archive. The time distinguishes a dead letter from the same
 * event after it was replayed and failed again.
 */
public record EndedRow(long endedAt, String deliveryId) {
    /**
     * The condition that finds these rows, whose time is in the given column. The pairs let MySQL lock by primary key
     * alone, and the range makes the other databases use an index.
     */
    public static Clause same(String column, List<EndedRow> rows) {
        LongSummaryStatistics times = rows.stream().mapToLong(EndedRow::endedAt).summaryStatistics();
        return Clause.of(column + " >= ? AND " + column + " <= ?", times.getMin(), times.getMax())
                .and(Clause.anyOf(
                        column + " = ? AND delivery_id = ?", rows, row -> List.of(row.endedAt(), row.deliveryId())));
    }
}
