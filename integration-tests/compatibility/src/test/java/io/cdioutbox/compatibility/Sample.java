package io.cdioutbox.compatibility;

import io.cdioutbox.EventType;
import jakarta.json.JsonObject;
import jakarta.json.JsonValue;
import jakarta.json.bind.adapter.JsonbAdapter;
import jakarta.json.bind.annotation.JsonbDateFormat;
import jakarta.json.bind.annotation.JsonbProperty;
import jakarta.json.bind.annotation.JsonbTypeAdapter;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.net.MalformedURLException;
import java.net.URI;
import java.net.URL;
import java.sql.Time;
import java.sql.Timestamp;
import java.time.DayOfWeek;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.Month;
import java.time.MonthDay;
import java.time.Period;
import java.time.Year;
import java.time.YearMonth;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collection;
import java.util.Currency;
import java.util.Date;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.GregorianCalendar;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.Set;
import java.util.SortedSet;
import java.util.TimeZone;
import java.util.TreeSet;
import java.util.UUID;

/** An event of each shape that a payload can have. Frozen rows hold these values, so none of them may change. */
@SuppressWarnings({"ArrayRecordComponent", "JavaUtilDate", "NullOptional"})
public sealed interface Sample {

    static List<Sample> all() {
        var tea = new Line("tea", 2);
        return List.of(
                new Numbers(
                        true,
                        (byte) -1,
                        (short) 2,
                        3,
                        Long.MIN_VALUE,
                        0.1f,
                        Double.NaN,
                        BigInteger.TEN.pow(30),
                        new BigDecimal("19.90")),
                new Texts("Łódź 東京 \ud83d\ude00 \0 \u001b \ud83d \"\\\n ", "", null, 'é', Size.LARGE),
                new Containers(
                        List.of(tea),
                        new TreeSet<>(Set.of("b", "a")),
                        Set.of(7),
                        EnumSet.of(Size.SMALL),
                        new EnumMap<>(Map.of(Size.LARGE, 5L)),
                        Map.of(tea, "pairs"),
                        new int[][] {{1}, {}, null},
                        new byte[] {0, -1}),
                new Optionals(
                        Optional.of(tea),
                        Optional.empty(),
                        null,
                        OptionalInt.of(1),
                        OptionalLong.of(2),
                        OptionalDouble.empty()),
                new Tree(Dump.parse("{\"a\":[1.50,null,{\"b\":true}]}"), JsonValue.TRUE),
                new Subtypes(List.of(new Card("4242"), new Voucher(5), Cash.EXACT), new Timestamp(1), new Box<>(tea)),
                new Anything(Arrays.asList(
                        "a",
                        1,
                        2L,
                        0.5,
                        -0.0,
                        true,
                        null,
                        Set.of("s"),
                        Map.of("k", 1),
                        Map.of(1, "v"),
                        Map.of("@type", "x"))),
                new Anything(jdkValues()),
                new Plain(new UUID(1, 2), "own"),
                new Adapted(BitSet.valueOf(new long[] {5}), "renamed"),
                new Formatted(LocalDate.of(2026, 12, 31), List.of(tea)),
                new Large("0123456789".repeat(420)),
                new Named(1),
                Signal.STOP);
    }

    private static List<Object> jdkValues() {
        var time = ZonedDateTime.parse("2026-03-29T03:00:00.123456789+02:00[Europe/Paris]");
        var calendar = new GregorianCalendar(TimeZone.getTimeZone("Asia/Tokyo"));
        calendar.setTimeInMillis(1_000);
        return List.of(
                time,
                time.toInstant(),
                time.toLocalDate(),
                time.toLocalTime(),
                time.toLocalDateTime(),
                time.toOffsetDateTime(),
                time.toOffsetDateTime().toOffsetTime(),
                time.getOffset(),
                ZoneId.of("Asia/Tokyo"),
                Duration.ofMillis(1500),
                Period.of(1, 2, 3),
                Year.of(2026),
                YearMonth.of(2026, 3),
                MonthDay.of(2, 29),
                Month.MAY,
                DayOfWeek.MONDAY,
                new Date(1),
                new java.sql.Date(2),
                new Time(3),
                Timestamp.from(Instant.ofEpochSecond(4, 5)),
                calendar,
                TimeZone.getTimeZone("Asia/Tokyo"),
                new UUID(3, 4),
                URI.create("urn:order:1"),
                url("file:/invoices/1.pdf"),
                Locale.CANADA_FRENCH,
                Currency.getInstance("EUR"));
    }

    private static URL url(String text) {
        try {
            return URI.create(text).toURL();
        } catch (MalformedURLException e) {
            throw new UncheckedIOException(e);
        }
    }

    record Numbers(
            boolean flag,
            byte tiny,
            short small,
            int whole,
            long large,
            float single,
            double notANumber,
            BigInteger huge,
            BigDecimal price)
            implements Sample {}

    record Texts(String awkward, String empty, String absent, char letter, Size size) implements Sample {
        /** Surefire ends the message of a failure at a NUL. */
        @Override
        public String toString() {
            return "Texts" + Arrays.asList(awkward.chars().boxed().toList(), empty, absent, letter, size);
        }
    }

    record Containers(
            List<Line> list,
            SortedSet<String> sorted,
            Collection<Integer> set,
            EnumSet<Size> sizes,
            EnumMap<Size, Long> byName,
            Map<Line, String> byRecord,
            int[][] grid,
            byte[] bytes)
            implements Sample {
        @Override
        public boolean equals(Object other) {
            return other instanceof Containers containers && Arrays.deepEquals(members(), containers.members());
        }

        @Override
        public int hashCode() {
            return Arrays.deepHashCode(members());
        }

        private Object[] members() {
            return new Object[] {list, sorted, set, sizes, byName, byRecord, grid, bytes};
        }
    }

    record Optionals(
            Optional<Line> present,
            Optional<Line> empty,
            Optional<Line> absent,
            OptionalInt whole,
            OptionalLong large,
            OptionalDouble fraction)
            implements Sample {}

    record Tree(JsonObject object, JsonValue value) implements Sample {}

    record Subtypes(List<Payment> payments, Date date, Box<Line> box) implements Sample {}

    record Anything(Object value) implements Sample {}

    /** No record, with a field that hides an inherited one. */
    @SuppressWarnings("HidingField")
    final class Plain extends Base implements Sample {
        final String note;

        Plain(UUID id, String note) {
            super(id);
            this.note = note;
        }

        @Override
        public boolean equals(Object other) {
            return other instanceof Plain plain
                    && id.equals(plain.id)
                    && note.equals(plain.note)
                    && super.note.equals(((Base) plain).note);
        }

        @Override
        public int hashCode() {
            return id.hashCode();
        }
    }

    record Adapted(
            @JsonbTypeAdapter(Bits.class) BitSet bits,
            @JsonbProperty("other_name") String name) implements Sample {}

    /** JSON-B itself writes this one. */
    record Formatted(@JsonbDateFormat("dd.MM.yyyy") LocalDate day, List<Line> lines) implements Sample {}

    /** Too large to be read with its page. */
    record Large(String text) implements Sample {}

    @EventType(name = "named", aliases = "former-name", version = 2)
    record Named(int number) implements Sample {}

    enum Signal implements Sample {
        STOP
    }

    enum Size {
        SMALL,
        LARGE
    }

    record Line(String sku, int quantity) {}

    record Box<T>(T content) {}

    sealed interface Payment {}

    record Card(String last4) implements Payment {}

    @EventType(name = "voucher", version = 3)
    record Voucher(int value) implements Payment {}

    enum Cash implements Payment {
        EXACT
    }

    abstract class Base {
        final UUID id;
        final String note = String.valueOf(Size.SMALL);

        Base(UUID id) {
            this.id = id;
        }
    }

    final class Bits implements JsonbAdapter<BitSet, long[]> {
        @Override
        public long[] adaptToJson(BitSet bits) {
            return bits.toLongArray();
        }

        @Override
        public BitSet adaptFromJson(long[] words) {
            return BitSet.valueOf(words);
        }
    }
}
