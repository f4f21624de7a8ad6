package io.cdioutbox.internal.jdbc.schema;

import static java.lang.System.Logger.Level.INFO;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.stream.Collectors.joining;

import io.cdioutbox.DeadLetter;
import io.cdioutbox.internal.jdbc.connection.Jdbc;
import io.cdioutbox.internal.jdbc.sql.Sql;
import io.cdioutbox.internal.jdbc.sql.SqlErrors;
import io.cdioutbox.internal.jdbc.sql.SupportedCharacters;
import io.cdioutbox.internal.jdbc.table.DeadLetterRow;
import io.cdioutbox.internal.jdbc.table.DeliveryTable;
import io.cdioutbox.internal.jdbc.table.EventColumns;
import io.cdioutbox.internal.jdbc.table.EventTables;
import io.cdioutbox.internal.jdbc.table.SummaryQuery;
import io.cdioutbox.internal.store.Body;
import io.cdioutbox.internal.store.Envelope;
import io.cdioutbox.internal.store.StoreException;
import java.nio.charset.Charset;
import java.util.List;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Finds the {@link SupportedCharacters} by writing text and reading it back. The database's encoding, a column's and
 * the driver's may each refuse a character, or turn it into a question mark.
 */
final class EncodingProbe {
    private static final System.Logger LOG = System.getLogger(EncodingProbe.class.getName());
    private static final String UNICODE = "\u0141\u00f3d\u017a \u6771\u4eac \u20ac \ud83d\ude00";
    private static final Sql READ =
            Sql.plain(EventColumns.SELECT_BODY + " FROM outbox_dead_letter WHERE delivery_id = ?");

    /**
     * A character that the encoding supports must stay unescaped, because names are compared with those already stored.
     */
    private static final List<String> SINGLE_BYTE_ENCODINGS = Stream.of(
                    IntStream.rangeClosed(1, 16).mapToObj(part -> "ISO-8859-" + part),
                    IntStream.rangeClosed(1250, 1258).mapToObj(page -> "windows-" + page),
                    Stream.of("KOI8-R", "KOI8-U", "IBM866", "TIS-620"))
            .flatMap(names -> names)
            .toList();

    private EncodingProbe() {}

    /** Returns {@code jdbc} with the characters that its database supports. */
    static Jdbc run(Jdbc jdbc) {
        Jdbc probed = survives(jdbc, UNICODE) ? jdbc : jdbc.with(findSupportedCharacters(jdbc));
        requireReachableQueues(probed);
        return probed;
    }

    private static SupportedCharacters findSupportedCharacters(Jdbc jdbc) {
        LOG.log(INFO, "The outbox's database or its driver does not keep all of Unicode, so the rest is escaped");
        Stream<String> upperHalves = SINGLE_BYTE_ENCODINGS.stream()
                .filter(Charset::isSupported)
                .map(name -> upperHalf(Charset.forName(name)));
        String basicPlane = printable(IntStream.range(128, Character.MAX_VALUE));
        return SupportedCharacters.of(
                Stream.concat(Stream.of(basicPlane), upperHalves).filter(text -> survives(jdbc, text)));
    }

    private static String upperHalf(Charset charset) {
        return printable(IntStream.range(128, 256)
                .map(code -> new String(new byte[] {(byte) code}, charset).charAt(0))
                .filter(c -> c != '\ufffd'));
    }

    private static String printable(IntStream characters) {
        return characters
                .filter(c -> Character.isDefined(c) && !Character.isISOControl(c) && !Character.isSurrogate((char) c))
                .mapToObj(Character::toString)
                .collect(joining());
    }

    private static boolean survives(Jdbc jdbc, String text) {
        var body = new Body(text, text);
        var envelope = new Envelope(UUID.randomUUID().toString(), "probe", "probe", 0, "probe", 0, 0, null, "", "");
        var letter = new DeadLetterRow(new EventColumns(envelope, 0, body), 0, DeadLetter.Reason.SET_ASIDE, 0, 0, null);
        try {
            return TransactionProbe.rolledBack(jdbc.transactions(), () -> {
                jdbc.update(EventTables.DEAD_LETTER.insert(1), letter.values(body));
                return jdbc.query(READ, EventColumns::readBody, envelope.deliveryId())
                        .contains(body);
            });
        } catch (StoreException e) {
            if (e.kind() != StoreException.Kind.REFUSED) {
                throw e;
            }
            return false;
        }
    }

    /** A queue name that was stored with other escapes would appear in the summary, but no read would find its rows. */
    private static void requireReachableQueues(Jdbc jdbc) {
        Sql first = Sql.indexed("SELECT id FROM outbox_delivery {BY_LANE} WHERE queue = ?" + DeliveryTable.FIRST_ROWS);
        for (String queue : SummaryQuery.run(jdbc).occupied()) {
            if (!US_ASCII.newEncoder().canEncode(queue)
                    && jdbc.numbers(first, queue, 1).isEmpty()
                    && SummaryQuery.run(jdbc).occupied().contains(queue)
                    && jdbc.numbers(first, queue, 1).isEmpty()) {
                throw SqlErrors.misconfigured("The queue \"" + queue + "\" has events that were stored under another"
                        + " character encoding, and its name no longer matches theirs. Deliver them with the release"
                        + " and the encoding that stored them, and then start this node.");
            }
        }
    }
}
