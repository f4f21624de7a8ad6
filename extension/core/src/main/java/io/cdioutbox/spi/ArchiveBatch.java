package io.cdioutbox.spi;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.List;
import java.util.regex.Pattern;

/**
 * Expired events for an {@link ArchiveSink} to write, oldest first.
 *
 * @param name usable as a file name or an object key; two batches have the same name only if they have the same lines
 * @param lines one JSON object for each event, without a line break
 */
public record ArchiveBatch(String name, List<String> lines) {
    private static final Pattern NAME = Pattern.compile("\\w[\\w-]{0,127}");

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
