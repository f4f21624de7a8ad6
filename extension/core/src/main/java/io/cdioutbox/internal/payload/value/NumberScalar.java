package io.cdioutbox.internal.payload.value;

import io.cdioutbox.internal.payload.json.TypeCodec;

import io.cdioutbox.internal.payload.json.JsonOutput;

import io.cdioutbox.internal.payload.type.MappingException;

import jakarta.json.JsonNumber;
import jakarta.json.JsonString;
import jakarta.json.JsonValue;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Set;
import java.util.function.Function;

/** A number, stored as one. What no JSON number can say (NaN, -0.0, a thousand digits) is stored as a string. */
record NumberScalar(Class<? extends Number> type, Function<BigDecimal, Number> exactly) implements Scalar {
    private static final Set<String> NOT_DECIMAL = Set.of("NaN", "Infinity", "-Infinity", "-0.0");
    /** Parsing a number takes time in the square of its length. */
    private static final int MOST_DIGITS = 100_000;

    @Override
    public void write(Object value, JsonOutput out) {
        if (value.getClass() == type && (value instanceof Long || value instanceof Integer)) {
            out.json().write(((Number) value).longValue());
            return;
        }
        String text = text(value);
        if (text.length() > JsonOutput.LONGEST_NUMBER || (isFloating() && NOT_DECIMAL.contains(text))) {
            out.string(text);
        } else {
            out.json().write(value instanceof BigDecimal decimal ? decimal : new BigDecimal(text));
        }
    }

    @Override
    public Object read(JsonValue json) {
        if (json instanceof JsonString string) {
            String text = string.getString();
            if (text.length() > JsonOutput.LONGEST_NUMBER || NOT_DECIMAL.contains(text)) {
                return parse(text);
            }
        }
        try {
            return exactly.apply(TypeCodec.expect(JsonNumber.class, json).bigDecimalValue());
        } catch (ArithmeticException e) {
            throw inexact();
        }
    }

    @Override
    public String text(Object value) {
        if (value.getClass() != type) {
            throw TypeCodec.wrongClass(value, type);
        }
        BigInteger digits = value instanceof BigInteger whole ? whole : BigInteger.ZERO;
        if ((value instanceof BigDecimal decimal ? decimal.unscaledValue() : digits).bitLength()
                > MOST_DIGITS * Math.log(10) / Math.log(2)) {
            throw new MappingException("holds a number of over " + MOST_DIGITS + " digits. Store it as a byte[].");
        }
        return value.toString();
    }

    @Override
    public Object parse(String text) {
        if (isFloating() && NOT_DECIMAL.contains(text)) {
            return type == Float.class ? (Object) Float.valueOf(text) : (Object) Double.valueOf(text);
        }
        if (text.length() > 2 * MOST_DIGITS) {
            throw inexact();
        }
        try {
            return exactly.apply(new BigDecimal(text));
        } catch (ArithmeticException | NumberFormatException e) {
            throw inexact();
        }
    }

    static Number toBigInteger(BigDecimal stored) {
        if (Math.abs((long) stored.scale()) > MOST_DIGITS) {
            throw new ArithmeticException();
        }
        return stored.toBigIntegerExact();
    }

    static Number toDouble(BigDecimal stored) {
        double value = Double.parseDouble(stored.toString());
        checkDigits(stored, value, 15);
        return value;
    }

    static Number toFloat(BigDecimal stored) {
        float value = Float.parseFloat(stored.toString());
        checkDigits(stored, value, 6);
        return value;
    }

    /** JDKs print the same binary number differently, yet always to within one unit of the last digit. */
    private static void checkDigits(BigDecimal stored, double value, int safeDigits) {
        if (Double.isInfinite(value) || (value == 0 && stored.signum() != 0)) {
            throw new ArithmeticException();
        }
        if (stored.precision() > safeDigits
                && new BigDecimal(value).subtract(stored).abs().compareTo(stored.ulp()) >= 0) {
            throw new ArithmeticException();
        }
    }

    private boolean isFloating() {
        return type == Double.class || type == Float.class;
    }

    private MappingException inexact() {
        return new MappingException("is stored as a number that no " + type.getSimpleName()
                + " holds exactly. Widen the type, or add an Upcaster.");
    }
}
