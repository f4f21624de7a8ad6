package io.cdioutbox.dashboard;

import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.io.InputStream;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The files of the page. They are not in {@code META-INF/resources}, where the server would give them to anyone. */
final class Assets {
    private static final Pattern NAME = Pattern.compile("/[a-z-]+\\.([a-z]+)");
    private static final Map<String, String> TYPES =
            Map.of("html", "text/html", "css", "text/css", "js", "text/javascript", "svg", "image/svg+xml");

    private Assets() {}

    static void send(String path, HttpServletResponse response) throws IOException {
        Matcher name = NAME.matcher(path.equals("/") ? "/index.html" : path);
        String type = name.matches() ? TYPES.get(name.group(1)) : null;
        try (InputStream file = type == null ? null : Assets.class.getResourceAsStream("page" + name.group())) {
            if (file == null) {
                throw HttpException.notFound("The dashboard has no such file.");
            }
            response.setContentType(type + ";charset=UTF-8");
            file.transferTo(response.getOutputStream());
        }
    }
}
