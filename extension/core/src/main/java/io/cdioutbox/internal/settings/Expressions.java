package io.cdioutbox.internal.settings;

import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/** Expands {@code ${key}} and {@code ${key:default}}, which may nest. Use a new instance for each look-up. */
final class Expressions {

    private final Function<String, Optional<String>> texts;
    private final Set<String> expanding = new HashSet<>();

    Expressions(Function<String, Optional<String>> texts) {
        this.texts = texts;
    }

    Optional<String> value(String key) {
        if (!expanding.add(key)) {
            throw new IllegalArgumentException("${" + key + "} refers to itself. Give it a plain value.");
        }
        var value = texts.apply(key).map(this::expand).map(String::strip).filter(text -> !text.isEmpty());
        expanding.remove(key);
        return value;
    }

    private String expand(String text) {
        var expanded = new StringBuilder();
        int at = 0;
        while (at < text.length()) {
            if (text.startsWith("\\${", at)) {
                expanded.append("${");
                at += 3;
            } else if (text.startsWith("${", at)) {
                int end = indexOutsideBraces('}', text, at + 2);
                if (end < 0) {
                    throw new IllegalArgumentException("an expression begins with ${ and never ends. Add the }.");
                }
                expanded.append(evaluate(text.substring(at + 2, end)));
                at = end + 1;
            } else {
                expanded.append(text.charAt(at++));
            }
        }
        return expanded.toString();
    }

    private String evaluate(String expression) {
        int colon = indexOutsideBraces(':', expression, 0);
        var key = expand(colon < 0 ? expression : expression.substring(0, colon));
        return value(key).orElseGet(() -> {
            if (colon < 0) {
                throw new IllegalArgumentException(
                        "${" + key + "} is not set in a system property, the environment or a"
                                + " microprofile-config.properties. Set it there, or write ${" + key + ":default}.");
            }
            return expand(expression.substring(colon + 1));
        });
    }

    private static int indexOutsideBraces(char wanted, String text, int from) {
        int depth = 0;
        for (int at = from; at < text.length(); at++) {
            char c = text.charAt(at);
            if (c == wanted && depth == 0) {
                return at;
            } else if (c == '{') {
                depth++;
            } else if (c == '}') {
                depth--;
            }
        }
        return -1;
    }
}
