package io.cdioutbox.internal.history;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cdioutbox.StoreId;
import io.cdioutbox.internal.jdbc.archive.ArchivableRow;
import io.cdioutbox.internal.jdbc.archive.ArchivableRows;
import io.cdioutbox.internal.store.Sha256;
import io.cdioutbox.spi.ArchiveBatch;
import io.cdioutbox.spi.ArchiveSink;
import java.io.IOException;
import java.security.MessageDigest;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** Gives rows to a sink as JSON Lines, and deletes them once it has returned. No transaction is open meanwhile. */
final class SinkArchiver implements Archiver {
    private static final DateTimeFormatter TIME =
            DateTimeFormatter.ofPattern("uuuuMMdd'T'HHmmssSSS'Z'", Locale.ROOT).withZone(ZoneOffset.UTC);
    private static final int HASH_BYTES = 16;
    private static final int LONGEST_LABEL = 40;

    private final ArchiveSink sink;
    private final JsonLines json = new JsonLines();

    SinkArchiver(ArchiveSink sink) {
        this.sink = sink;
    }

    @Override
    public Taken take(StoreId store, ArchivableRows table, List<ArchivableRow> expired) throws IOException {
        var rows = new ArrayList<ArchivableRow>();
        var lines = new ArrayList<String>();
        MessageDigest hash = Sha256.newDigest();
        long bytes = 0;
        int covered = 0;
        // A line is no shorter than its body, so most rows that cannot fit are never fetched.
        for (;
                covered < expired.size()
                        && Archiver.fits(bytes, expired.get(covered).event().size());
                covered++) {
            ArchivableRow row = expired.get(covered);
            Optional<String> line = table.body(row).map(body -> json.write(store, row, body));
            if (line.isPresent()) {
                byte[] encoded = (line.get() + '\n').getBytes(UTF_8);
                if (!Archiver.fits(bytes, encoded.length)) {
                    break;
                }
                rows.add(row);
                lines.add(line.get());
                hash.update(encoded);
                bytes += encoded.length;
            }
        }
        if (rows.isEmpty()) {
            return new Taken(covered, 0, 0);
        }
        String oldest = TIME.format(Instant.ofEpochMilli(rows.get(0).endedAt()));
        String name = "outbox-" + label(store) + oldest + '-' + HexFormat.of().formatHex(hash.digest(), 0, HASH_BYTES);
        sink.write(new ArchiveBatch(name, lines));
        return new Taken(covered, table.delete(rows), bytes);
    }

    /** A batch's name may become a path. Stores with the same label still differ in the hash, since the lines name them. */
    private static String label(StoreId store) {
        if (store.isDefault()) {
            return "";
        }
        String safe = store.name().replaceAll("[^A-Za-z0-9-]", "_");
        return (store.tenant() ? "tenant-" : "store-")
                + safe.substring(0, Math.min(safe.length(), LONGEST_LABEL))
                + '-';
    }
}
