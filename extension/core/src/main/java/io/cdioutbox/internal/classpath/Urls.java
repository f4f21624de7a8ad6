package io.cdioutbox.internal.classpath;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.MalformedURLException;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.URL;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** The URLs of an application's files, which on WildFly are those of its virtual file system. */
final class Urls {
    private Urls() {}

    static boolean isVirtual(URL url) {
        return url.getProtocol().equals("vfs");
    }

    /**
     * Keeps the base's URL handler only on WildFly, because Payara's handler opens only the URL that it was created
     * for.
     */
    static URL resolve(URL base, String relativeOrAbsolute) {
        try {
            return new URL(isVirtual(base) ? base : new URL(base.toString()), relativeOrAbsolute);
        } catch (MalformedURLException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Some class loaders encode the spaces in a {@code file:} URL, and some do not. */
    static File file(String url) {
        try {
            return new File(new URI(url));
        } catch (URISyntaxException | IllegalArgumentException e) {
            return new File(url.substring("file:".length()));
        }
    }

    /** Empty if there is no such directory. */
    static List<String> namesIn(URL directory) throws IOException {
        if (!isVirtual(directory)) {
            return List.of(Objects.requireNonNullElse(file(directory.toString()).list(), new String[0]));
        }
        try {
            Object virtualFile = directory.getContent();
            var names = new ArrayList<String>();
            for (Object child :
                    (List<?>) virtualFile.getClass().getMethod("getChildren").invoke(virtualFile)) {
                names.add((String) child.getClass().getMethod("getName").invoke(child));
            }
            return names;
        } catch (ReflectiveOperationException e) {
            throw new IOException(directory + " cannot be listed", e);
        }
    }
}
