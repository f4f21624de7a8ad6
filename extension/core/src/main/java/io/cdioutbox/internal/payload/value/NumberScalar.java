package io.cdioutbox.internal.payload.value;

import static io.cdioutbox.internal.payload.type.MappingException.wrongClass;

import io.cdioutbox.internal.payload.type.MappingException;
import io.cdioutbox.internal.payload.type.PayloadLimits;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Set;
import java.util.function.Function;

/** A number type. A stored number is read only if the type holds it exactly. */
public record NumberScalar(Class<? extends Number> type, Function<BigDecimal, Number> exactly) implements Scalar {
    private static final Set<String> NOT_DECIMAL = Set.of("NaN", "Infinity", "-Infinity", "-0.0");
    /** Parsing a number takes time in the square of its length. */
    private static final int MAX_DIGITS = 100_000;

    /** Whether a JSON number cannot hold the value that has this text. */
    public boolean needsString(String text) {
        return text.length() > PayloadLimits.MAX_NUMBER_LENGTH || NOT_DECIMAL.contains(text);
    }

    public Number from(BigDecimal stored) {
        try {
            return exactly.apply(stored);
        } catch (ArithmeticException e) {
            throw inexact();
        }
    }

    @Override
    public String text(Object value) {
        if (value.getClass() != type) {
            throw wrongClass(value, type);
        }
        BigInteger digits = value instanceof BigInteger integer ? integer : BigInteger.ZERO;
        if ((value instanceof BigDecimal decimal ? decimal.unscaledValue() : digits).bitLength()
                > MAX_DIGITS * Math.log(10) / Math.log(2)) {
            throw new MappingException("holds a number of over " + MAX_DIGITS + " digits. Store it as a byte[].");
        }
        return value.toString();
    }

    @Override
    public Object parse(String text) {
        if ((type == Double.class || type == Float.class) && NOT_DECIMAL.contains(text)) {
            return type == Float.class ? (Object) Float.valueOf(text) : (Object) Double.valueOf(text);
        }
        if (text.length() > 2 * MAX_DIGITS) {
            throw inexact();
        }
        try {
            return from(new BigDecimal(text));
        } catch (NumberFormatException e) {
            throw inexact();
        }
    }

    static Number toBigInteger(BigDecimal stored) {
        if (Math.abs((long) stored.scale()) > MAX_DIGITS) {
            throw new ArithmeticException();
        }
        return stored.toBigIntegerExact();
    }

    static Number toDouble(BigDecimal stored) {
        return checked(stored, Double.valueOf(stored.toString()), 15);
    }

    static Number toFloat(BigDecimal stored) {
        return checked(stored, Float.valueOf(stored.toString()), 6);
    }

    /** JDKs print the same binary number differently, yet always to within one unit of the last digit. */
    private static Number checked(BigDecimal stored, Number parsed, int safeDigits) {
        double value = parsed.doubleValue();
        if (Double.isInfinite(value)
                || (value == 0 && stored.signum() != 0)
                || (stored.precision() > safeDigits
                        && new BigDecimal(value).subtract(stored).abs().compareTo(stored.ulp()) >= 0)) {
            throw new ArithmeticException();
        }
        return parsed;
    }

    private MappingException inexact() {
        return new MappingException("is stored as a number that no " + type.getSimpleName()
                + " holds exactly. Widen the type, or add an Upcaster.");
    }
}
