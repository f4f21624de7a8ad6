package io.cdioutbox.internal.jdbc.archive;

import io.cdioutbox.Failure;
import io.cdioutbox.internal.jdbc.table.EventColumns;
import org.jspecify.annotations.Nullable;

/**
 * A delivered event or a dead letter, as archival reads it.
 *
 * @param endedAt when it was delivered or dead-lettered
 * @param reason the name of a dead letter's reason, or null if it was delivered
 */
public record ArchivableRow(
        EventColumns event,
        long endedAt,
        @Nullable String reason,
        int attempts,
        @Nullable Failure failure) {}
