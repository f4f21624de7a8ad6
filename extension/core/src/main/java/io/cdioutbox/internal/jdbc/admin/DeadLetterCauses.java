package io.cdioutbox.internal.jdbc.admin;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Comparator.comparingLong;
import static java.util.stream.Collectors.joining;

import io.cdioutbox.DeadLetter;
import io.cdioutbox.Failure;
import io.cdioutbox.internal.jdbc.table.WholeTraces;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Groups dead letters by their cause. */
final class DeadLetterCauses {
    /** Messages may all differ, and a million traces would not fit in memory. */
    private static final int MAX_FULL_TRACES = 1000;

    /** Matches the class name of a cause, which is kept even if it has digits, or else a word with a digit: an id. */
    private static final Pattern CLASS_OR_ID =
            Pattern.compile("(?m)(^Caused by: \\S++)|(?<![\\w-])(?=[A-Za-z_-]*+\\d)[\\w-]++");

    /** Matches the further parts of an amount, a time or an address, so that all of it counts as one id. */
    private static final Pattern FURTHER_PART = Pattern.compile("(?<=\\x00)[.,:/+]\\x00");

    private DeadLetterCauses() {}

    static List<DeadLetter.Cause> of(Stream<EqualLetters> all, WholeTraces traces) {
        var groups = new LinkedHashMap<Key, Group>();
        all.forEach(letters -> {
            String messages = messages(letters);
            groups.computeIfAbsent(
                            Key.of(letters, messages),
                            key -> new Group(key, letters, messages, groups.size() < MAX_FULL_TRACES))
                    .add(letters, messages);
        });
        return groups.values().stream()
                .map(group -> group.toCause(traces))
                .sorted(comparingLong(cause -> -cause.count()))
                .toList();
    }

    static String idOf(EqualLetters letters) {
        return Key.of(letters, messages(letters)).id();
    }

    /** For an event that an operator set aside, that is the cause, whatever its handler threw before. */
    private static @Nullable Failure failure(EqualLetters letters) {
        return letters.reason() == DeadLetter.Reason.SET_ASIDE ? null : letters.failure();
    }

    /** The trace without its stack frames. */
    private static String messages(EqualLetters letters) {
        Failure failure = failure(letters);
        return failure == null
                ? ""
                : failure.trace().lines().filter(line -> !isFrame(line)).collect(joining("\n"));
    }

    /** A message may have indented lines too, as Bean Validation's has. */
    private static boolean isFrame(String line) {
        return line.startsWith("\tat ");
    }

    private static String withoutIds(String messages) {
        String marked = CLASS_OR_ID
                .matcher(messages)
                .replaceAll(match -> match.group(1) == null ? "\0" : Matcher.quoteReplacement(match.group()));
        return FURTHER_PART.matcher(marked).replaceAll("");
    }

    private record Key(String queue, String handler, DeadLetter.Reason reason, String exception, String pattern) {

        static Key of(EqualLetters letters, String messages) {
            Failure failure = failure(letters);
            String exception = failure == null ? "" : failure.exception();
            return new Key(letters.queue(), letters.handler(), letters.reason(), exception, withoutIds(messages));
        }

        /** A hash, since a message may quote its event, and the id appears in URLs and audit logs. */
        String id() {
            String text = String.join("\0", queue, handler, reason.name(), exception, pattern);
            return UUID.nameUUIDFromBytes(text.getBytes(UTF_8)).toString();
        }
    }

    private static final class Group {
        private final Key key;
        private final String exampleId;
        private final String exampleMessages;
        private final @Nullable Failure example;
        private long count;
        private long lastDeadAt = Long.MIN_VALUE;
        private boolean messagesVary;

        Group(Key key, EqualLetters first, String messages, boolean keepsTrace) {
            this.key = key;
            exampleId = first.firstId();
            exampleMessages = messages;
            Failure failure = failure(first);
            example = failure == null || keepsTrace ? failure : new Failure(failure.exception(), messages);
        }

        void add(EqualLetters letters, String messages) {
            count += letters.count();
            lastDeadAt = Math.max(lastDeadAt, letters.lastDeadAt());
            messagesVary |= !messages.equals(exampleMessages);
        }

        DeadLetter.Cause toCause(WholeTraces traces) {
            Instant last = Instant.ofEpochMilli(lastDeadAt);
            return new DeadLetter.Cause(
                    key.queue(),
                    key.handler(),
                    key.reason(),
                    traces.of(example),
                    count,
                    last,
                    key.id(),
                    exampleId,
                    messagesVary);
        }
    }
}
