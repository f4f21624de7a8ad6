package io.cdioutbox.internal.jdbc.table;

import io.cdioutbox.Failure;
import io.cdioutbox.internal.jdbc.connection.Jdbc;
import io.cdioutbox.internal.jdbc.sql.Sql;
import io.cdioutbox.internal.jdbc.sql.StoredText;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Puts the frames from the {@link TraceTable} back into the failures of rows. One thread uses it, for one page of rows.
 * It runs queries, so call it after the rows have been read: the pool may have only one connection.
 */
public final class WholeTraces {
    private static final Sql FRAMES = Sql.indexed("SELECT frames FROM outbox_trace WHERE trace_hash = ?");

    private final Jdbc jdbc;
    private final Map<String, Optional<String>> framesByHash = new HashMap<>();

    public WholeTraces(Jdbc jdbc) {
        this.jdbc = jdbc;
    }

    /** If someone has deleted the frames, the failure stays as its row has it. */
    public @Nullable Failure of(@Nullable Failure stored) {
        if (stored == null) {
            return null;
        }
        return SplitTrace.hashIn(stored.trace())
                .flatMap(hash -> framesOf(hash).map(frames -> new SplitTrace(stored.trace(), frames, hash)))
                .map(split -> new Failure(stored.exception(), split.joined()))
                .orElse(stored);
    }

    private Optional<String> framesOf(String hash) {
        return framesByHash.computeIfAbsent(hash, unused -> jdbc.first(FRAMES, row -> StoredText.read(row, 1), hash));
    }
}
