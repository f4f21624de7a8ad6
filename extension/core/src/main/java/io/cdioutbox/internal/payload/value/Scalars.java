package io.cdioutbox.internal.payload.value;

import static io.cdioutbox.internal.payload.value.TextScalar.Coverage.ANY_INSTANCE;
import static io.cdioutbox.internal.payload.value.TextScalar.Coverage.OWN_CLASS;
import static io.cdioutbox.internal.payload.value.TextScalar.Coverage.USUAL_INSTANCES;

import io.cdioutbox.internal.payload.value.TextScalar.Coverage;
import java.lang.invoke.MethodType;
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
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.Month;
import java.time.MonthDay;
import java.time.OffsetDateTime;
import java.time.OffsetTime;
import java.time.Period;
import java.time.Year;
import java.time.YearMonth;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.util.Base64;
import java.util.Calendar;
import java.util.Collection;
import java.util.Currency;
import java.util.Date;
import java.util.GregorianCalendar;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.TimeZone;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/** The simple values of the JDK. Each has one text, which depends on no default zone, locale or charset. */
@SuppressWarnings("JavaUtilDate")
public final class Scalars {
    /** A subclass comes before its superclass. */
    private static final Map<Class<?>, Scalar> ALL = new LinkedHashMap<>();

    static {
        text(Boolean.class, Map.of("true", true, "false", false)::get);
        number(Byte.class, BigDecimal::byteValueExact);
        number(Short.class, BigDecimal::shortValueExact);
        number(Integer.class, BigDecimal::intValueExact);
        number(Long.class, BigDecimal::longValueExact);
        number(Float.class, NumberScalar::toFloat);
        number(Double.class, NumberScalar::toDouble);
        number(BigInteger.class, NumberScalar::toBigInteger);
        number(BigDecimal.class, stored -> stored);
        text(String.class, text -> text);
        text(UUID.class, UUID::fromString);
        text(URI.class, URI::create);
        text(Currency.class, Currency::getInstance);
        text(Instant.class, Instant::parse);
        text(LocalDate.class, LocalDate::parse);
        text(LocalTime.class, LocalTime::parse);
        text(LocalDateTime.class, LocalDateTime::parse);
        text(OffsetTime.class, OffsetTime::parse);
        text(OffsetDateTime.class, OffsetDateTime::parse);
        text(ZonedDateTime.class, ZonedDateTime::parse);
        text(Duration.class, Duration::parse);
        text(Period.class, Period::parse);
        text(MonthDay.class, MonthDay::parse);
        text(Year.class, text -> Year.of(Integer.parseInt(text)));
        text(ZoneOffset.class, ZoneOffset::of);
        text(DayOfWeek.class, DayOfWeek::valueOf);
        text(Month.class, Month::valueOf);
        millis(java.sql.Date.class, java.sql.Date::new);
        millis(Time.class, Time::new);
        text(Timestamp.class, OWN_CLASS, t -> t.toInstant().toString(), t -> Timestamp.from(Instant.parse(t)));
        millis(Date.class, Date::new);
        // YearMonth cannot parse its own toString beyond the year 9999.
        DateTimeFormatter yearMonth = DateTimeFormatter.ofPattern("uuuu-MM", Locale.ROOT);
        text(YearMonth.class, OWN_CLASS, yearMonth::format, YearMonth::parse);
        text(Character.class, USUAL_INSTANCES, Object::toString, text -> text.charAt(0));
        text(byte[].class, OWN_CLASS, Base64.getEncoder()::encodeToString, Base64.getDecoder()::decode);
        text(ZoneId.class, ANY_INSTANCE, ZoneId::getId, ZoneId::of);
        text(Locale.class, USUAL_INSTANCES, Locale::toLanguageTag, Locale::forLanguageTag);
        text(TimeZone.class, USUAL_INSTANCES, TimeZone::getID, TimeZone::getTimeZone);
        text(URL.class, USUAL_INSTANCES, URL::toExternalForm, Scalars::url);
        text(GregorianCalendar.class, USUAL_INSTANCES, Scalars::calendarText, Scalars::calendar);
        text(Calendar.class, USUAL_INSTANCES, Scalars::calendarText, Scalars::calendar);
    }

    private Scalars() {}

    public static Collection<Scalar> all() {
        return ALL.values();
    }

    public static @Nullable Scalar of(Class<?> type) {
        return ALL.get(boxed(type));
    }

    /** The scalar of a value's class, or else of its nearest superclass that has one. */
    public static @Nullable Scalar ofValue(Object value) {
        Scalar exact = ALL.get(value.getClass());
        return exact != null
                ? exact
                : all().stream()
                        .filter(scalar -> scalar.type().isInstance(value))
                        .findFirst()
                        .orElse(null);
    }

    public static <T> Scalar ofEnum(Class<T> type) {
        Function<T, String> name = constant -> ((Enum<?>) constant).name();
        Map<String, T> constants = new HashMap<>();
        for (T constant : type.getEnumConstants()) {
            constants.put(name.apply(constant), constant);
        }
        return new TextScalar<>(type, ANY_INSTANCE, name, constants::get);
    }

    public static Class<?> boxed(Class<?> type) {
        return type.isPrimitive() ? MethodType.methodType(type).wrap().returnType() : type;
    }

    private static void number(Class<? extends Number> type, Function<BigDecimal, Number> exactly) {
        ALL.put(type, new NumberScalar(type, exactly));
    }

    private static <T> void text(Class<T> type, Function<String, T> parser) {
        text(type, OWN_CLASS, Object::toString, parser);
    }

    private static <T> void text(
            Class<T> type, Coverage coverage, Function<T, String> printer, Function<String, T> parser) {
        ALL.put(type, new TextScalar<>(type, coverage, printer, parser));
    }

    private static <T extends Date> void millis(Class<T> type, LongFunction<T> constructor) {
        Function<T, String> printer =
                date -> Instant.ofEpochMilli(date.getTime()).toString();
        text(
                type,
                USUAL_INSTANCES,
                printer,
                text -> constructor.apply(Instant.parse(text).toEpochMilli()));
    }

    private static String calendarText(Calendar calendar) {
        return calendar.toInstant() + "[" + calendar.getTimeZone().getID() + "]";
    }

    private static GregorianCalendar calendar(String text) {
        int zone = text.indexOf('[');
        var calendar = new GregorianCalendar(TimeZone.getTimeZone(text.substring(zone + 1, text.length() - 1)));
        calendar.setTimeInMillis(Instant.parse(text.substring(0, zone)).toEpochMilli());
        return calendar;
    }

    private static URL url(String text) {
        try {
            return URI.create(text).toURL();
        } catch (MalformedURLException e) {
            throw new IllegalArgumentException(e);
        }
    }
}
