package io.cdioutbox.internal.failure;

import io.cdioutbox.Failure;
import io.cdioutbox.internal.store.StoreException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.UndeclaredThrowableException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads an application's exception, which may be huge, circular, or throw from its own methods. */
public final class Causes {
    private static final int MAX_CAUSES = 32;
    private static final int MAX_MESSAGE = 1000;
    private static final int MIN_MESSAGE = 100;
    private static final int MAX_FRAMES = 20;
    private static final int MAX_TRACE = 8000;

    /** Those of Oracle, MySQL and H2. SQL Server's is 1205, which MySQL uses for a lock timeout. */
    private static final Set<Integer> DEADLOCK_CODES = Set.of(60, 1213, 40001);

    private Causes() {}

    /** The exception and its causes, outermost first. */
    public static List<Throwable> chain(Throwable thrown) {
        var chain = new ArrayList<Throwable>();
        Set<Throwable> seen = Collections.newSetFromMap(new IdentityHashMap<>());
        for (Throwable t = thrown; t != null && chain.size() < MAX_CAUSES && seen.add(t); t = causeOf(t)) {
            chain.add(t);
        }
        return chain;
    }

    private static @Nullable Throwable causeOf(Throwable t) {
        try {
            return t.getCause();
        } catch (RuntimeException | Error e) {
            return null;
        }
    }

    private static List<StackTraceElement> framesOf(Throwable t) {
        try {
            return List.of(t.getStackTrace());
        } catch (RuntimeException | Error e) {
            return List.of();
        }
    }

    /** What an observer itself threw, without the wrappers of CDI, EJB and reflection. */
    public static Throwable unwrapped(Throwable thrown) {
        return chain(thrown).stream()
                .filter(cause -> !isWrapper(cause))
                .findFirst()
                .orElse(thrown);
    }

    private static boolean isWrapper(Throwable thrown) {
        return thrown.getClass().getName().equals("jakarta.enterprise.event.ObserverException")
                || thrown instanceof InvocationTargetException
                || thrown instanceof UndeclaredThrowableException
                || thrown.getClass().getName().startsWith("jakarta.ejb.");
    }

    public static <T> Optional<T> find(Throwable thrown, Class<T> type) {
        return chain(thrown).stream().filter(type::isInstance).map(type::cast).findFirst();
    }

    /** Whether a database connection broke. Narayana attaches the cause of a failed commit as a suppressed one. */
    public static boolean lostConnection(Throwable thrown) {
        if (chain(thrown).stream().anyMatch(Causes::cameFromGetConnection)) {
            return true;
        }
        return chain(thrown).stream()
                .flatMap(t -> Stream.concat(
                        Stream.of(t), Arrays.stream(t.getSuppressed()).flatMap(s -> chain(s).stream())))
                .anyMatch(StoreException::isLostConnection);
    }

    /** Whether the database ended a transaction to resolve a deadlock. */
    public static boolean lostDeadlock(Throwable thrown) {
        return chain(thrown).stream().anyMatch(t -> t instanceof SQLException sql && isDeadlock(sql));
    }

    private static boolean isDeadlock(SQLException e) {
        return "40P01".equals(e.getSQLState())
                || DEADLOCK_CODES.contains(e.getErrorCode())
                || (e.getErrorCode() == 1205 && e.getClass().getSimpleName().equals("SQLServerException"));
    }

    /** A pool that fails to enlist a dead connection throws an exception of its own, with no SQLState and no cause. */
    private static boolean cameFromGetConnection(Throwable t) {
        return t instanceof SQLException
                && framesOf(t).stream().anyMatch(frame -> frame.getMethodName().equals("getConnection"));
    }

    /**
     * Describes a failure for the store. A long trace loses frames, and then ends of messages, but never its root
     * cause.
     */
    public static Failure describe(Throwable thrown) {
        List<Throwable> chain = chain(thrown);
        int frames = MAX_FRAMES;
        int messageLength = MAX_MESSAGE;
        String trace = trace(chain, frames, messageLength);
        while (trace.length() > MAX_TRACE && messageLength > MIN_MESSAGE) {
            if (frames > 0) {
                frames /= 2;
            } else {
                messageLength /= 2;
            }
            trace = trace(chain, frames, messageLength);
        }
        return new Failure(thrown.getClass().getName(), shorten(trace, MAX_TRACE));
    }

    private static String trace(List<Throwable> chain, int frames, int messageLength) {
        var trace = new StringBuilder();
        for (Throwable t : chain) {
            trace.append(trace.isEmpty() ? "" : "Caused by: ")
                    .append(t.getClass().getName())
                    .append(message(t, messageLength))
                    .append('\n');
            framesOf(t).stream().limit(frames).forEach(frame -> trace.append(lineOf(frame))
                    .append('\n'));
        }
        return trace.toString();
    }

    /** The lines that {@link #describe} may write for frames. A line of a message can look like one, and is not here. */
    public static Set<String> frameLines(Throwable thrown) {
        return chain(thrown).stream()
                .flatMap(t -> framesOf(t).stream().limit(MAX_FRAMES))
                .map(Causes::lineOf)
                .collect(Collectors.toSet());
    }

    private static String lineOf(StackTraceElement frame) {
        return "\tat " + frame;
    }

    /** The trace with every line indented, so that no message can pass for a log record of its own. */
    public static String forLog(Throwable thrown) {
        return ("\n" + describe(thrown).trace().stripTrailing())
                .replaceAll("\\R", "\n\t")
                .replaceAll("[\\p{Cntrl}&&[^\n\t]]", "?");
    }

    private static String message(Throwable t, int length) {
        try {
            String message = t.getMessage();
            return message == null ? "" : ": " + shorten(message, length);
        } catch (RuntimeException | Error e) {
            return " (its getMessage() threw " + e.getClass().getName() + ")";
        }
    }

    private static String shorten(String text, int length) {
        if (text.length() <= length) {
            return text;
        }
        int end = length - 3;
        return text.substring(0, Character.isHighSurrogate(text.charAt(end - 1)) ? end - 1 : end) + "...";
    }
}
