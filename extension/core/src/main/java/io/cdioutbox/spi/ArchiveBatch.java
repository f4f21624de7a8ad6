package io.cdioutbox.spi;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cdioutbox.StoreId;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Expired events of one store for an {@link ArchiveSink} to write, oldest first.
 *
 * @param name usable as a file name or an object key; two batches have the same name only if they have the same lines
 * @param lines one JSON object for each event, without a line break
 */
public record ArchiveBatch(String name, List<String> lines) {
    private static final Pattern NAME = Pattern.compile("\\w[\\w-]{0,127}");
    private static final Pattern STORE = Pattern.compile("\\{\"(store|tenant)\":\"((?:[^\"\\\\]|\\\\.)++)\"");
    private static final Pattern ESCAPE = Pattern.compile("\\\\(?:u(\\p{XDigit}{4})|(.))");

    /**
     * Throws {@link IllegalArgumentException} if there is no line, if a line contains a line feed, or if the name is
     * not 1 to 128 ASCII letters, digits, {@code _} and {@code -}. The name must not begin with {@code -}.
     */
    public ArchiveBatch {
        if (!NAME.matcher(name).matches()) {
            throw new IllegalArgumentException("A batch's name takes up to 128 ASCII letters, digits, _ and -.");
        }
        lines = List.copyOf(lines);
        if (lines.isEmpty() || lines.stream().anyMatch(line -> line.indexOf('\n') >= 0)) {
            throw new IllegalArgumentException("A batch needs at least one line, and no line may hold a line break.");
        }
    }

    /** The store or tenant that the events come from, which each line names unless it is the default store. */
    public StoreId store() {
        // Reading it from a line keeps the record's components as they are, and holds for a batch that a sink has
        // split.
        Matcher member = STORE.matcher(lines.get(0));
        if (!member.lookingAt()) {
            return StoreId.DEFAULT;
        }
        String store = ESCAPE.matcher(member.group(2))
                .replaceAll(escape -> Matcher.quoteReplacement(
                        escape.group(1) == null
                                ? escape.group(2)
                                : Character.toString(Integer.parseInt(escape.group(1), 16))));
        return new StoreId(store, member.group(1).equals("tenant"));
    }

    /** The batch as JSON Lines: UTF-8, with a line feed after each line. */
    public byte[] bytes() {
        return (String.join("\n", lines) + '\n').getBytes(UTF_8);
    }

    /** Leaves the lines out, because they contain payloads. */
    @Override
    public String toString() {
        return name + " (" + lines.size() + " events)";
    }
}
