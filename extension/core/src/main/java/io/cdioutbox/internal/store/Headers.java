package io.cdioutbox.internal.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.StringJoiner;
import java.util.TreeMap;

/** The stored form of headers: a URL's query string, sorted by name so that equal headers give equal text. */
public final class Headers {

    /** The longest stored form of an event's context, and of its trace. */
    public static final int MAX_LENGTH = 8192;

    /**
     * In a context, the headers that only inform follow this. Encoded names and values have no "&", and every release
     * skips the empty header between the two.
     */
    private static final String INFORMING = "&&";

    private Headers() {}

    public static String write(Map<String, String> headers) {
        var text = new StringJoiner("&");
        new TreeMap<>(headers)
                .forEach((name, value) ->
                        text.add(URLEncoder.encode(name, UTF_8) + '=' + URLEncoder.encode(value, UTF_8)));
        return text.toString();
    }

    /** A context in which the {@code informing} headers split no batch. */
    public static String write(Map<String, String> headers, Map<String, String> informing) {
        return informing.isEmpty() ? write(headers) : write(headers) + INFORMING + write(informing);
    }

    /** Whether two contexts differ at most in headers that only inform. */
    public static boolean mayShareBatch(String context, String other) {
        if (context.equals(other)) {
            return true;
        }
        int length = startOfInforming(context);
        return length == startOfInforming(other) && context.regionMatches(0, other, 0, length);
    }

    private static int startOfInforming(String context) {
        int start = context.indexOf(INFORMING);
        return start < 0 ? context.length() : start;
    }

    /** The headers of all the given texts together. */
    public static Map<String, String> read(String... texts) {
        var headers = new LinkedHashMap<String, String>();
        for (String text : texts) {
            for (String header : text.split("&", -1)) {
                int equals = header.indexOf('=');
                if (equals >= 0) {
                    headers.put(
                            URLDecoder.decode(header.substring(0, equals), UTF_8),
                            URLDecoder.decode(header.substring(equals + 1), UTF_8));
                }
            }
        }
        return Map.copyOf(headers);
    }
}
