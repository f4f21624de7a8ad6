package io.cdioutbox.dashboard;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;

/** A refusal for a person to read. It has no style sheet, since whoever is refused may load no file of the dashboard. */
final class ErrorPage {
    private static final String PAGE = """
            <!doctype html>
            <html lang="en">
            <meta name="viewport" content="width=device-width, initial-scale=1">
            <meta name="color-scheme" content="light dark">
            <title>Outbox</title>
            <h1>%s</h1>
            <p>%s</p>
            </html>
            """;

    private ErrorPage() {}

    /** A browser names this type when it opens a page. A script or {@code curl} does not. */
    static boolean isAccepted(HttpServletRequest request) {
        String accepted = request.getHeader("Accept");
        return accepted != null && accepted.contains("text/html");
    }

    static void send(HttpException error, HttpServletResponse response) throws IOException {
        String title =
                switch (error.status()) {
                    case 401 -> "Sign in to see the dashboard";
                    case 403 -> "You may not see the dashboard";
                    default -> "The dashboard cannot show this";
                };
        response.setStatus(error.status());
        response.setContentType("text/html;charset=UTF-8");
        response.getOutputStream()
                .write(PAGE.formatted(title, escaped(String.valueOf(error.getMessage())))
                        .getBytes(UTF_8));
    }

    private static String escaped(String text) {
        return text.codePoints()
                .mapToObj(c -> "<>&".indexOf(c) < 0 ? Character.toString(c) : "&#" + c + ';')
                .collect(joining());
    }
}
