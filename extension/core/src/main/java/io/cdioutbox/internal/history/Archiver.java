package io.cdioutbox.internal.history;

import io.cdioutbox.StoreId;
import io.cdioutbox.internal.jdbc.archive.ArchivableRow;
import io.cdioutbox.internal.jdbc.archive.ArchivableRows;
import java.io.IOException;
import java.util.List;
import java.util.function.ToIntBiFunction;

/** Removes rows whose retention has ended, by deleting, moving or exporting them. */
interface Archiver {

    /** The size limit of a batch. A single row may exceed it. */
    long MAX_BYTES = 8 << 20;

    /** Takes one batch out of the table: the first of these rows, and as many more as fit. */
    Taken take(StoreId store, ArchivableRows table, List<ArchivableRow> expired) throws IOException;

    /** An archiver that works entirely in the database, and so fetches no payload. */
    static Archiver inDatabase(ToIntBiFunction<ArchivableRows, List<ArchivableRow>> change) {
        return (store, table, expired) -> {
            int count = 0;
            long bytes = 0;
            while (count < expired.size()
                    && fits(bytes, expired.get(count).event().size())) {
                bytes += expired.get(count++).event().size();
            }
            return new Taken(count, change.applyAsInt(table, expired.subList(0, count)), bytes);
        };
    }

    static boolean fits(long bytes, long more) {
        return bytes == 0 || bytes + more <= MAX_BYTES;
    }

    /**
     * A batch that is done.
     *
     * @param covered how many of the given rows it took in
     * @param removed how many of those were still in the table
     */
    record Taken(int covered, int removed, long bytes) {}
}
