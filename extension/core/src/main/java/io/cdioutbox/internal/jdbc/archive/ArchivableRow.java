package io.cdioutbox.internal.jdbc.archive;

import io.cdioutbox.Failure;
import io.cdioutbox.internal.store.Body;
import io.cdioutbox.internal.store.Envelope;
import org.jspecify.annotations.Nullable;

/**
 * A delivered event or a dead letter, as archival reads it.
 *
 * @param size the {@link Body#size()}
 * @param body null if it is larger than {@link Body#INLINE_SIZE}
 * @param endedAt when it was delivered or dead-lettered
 * @param reason the name of a dead letter's reason, or null if it was delivered
 */
public record ArchivableRow(
        Envelope envelope,
        int size,
        @Nullable Body body,
        long endedAt,
        @Nullable String reason,
        int attempts,
        @Nullable Failure failure) {}
