package io.cdioutbox.dashboard;

import static java.nio.charset.StandardCharsets.UTF_8;

import jakarta.enterprise.inject.spi.BeanManager;
import jakarta.servlet.ServletContext;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The login that an application declares, which the Servlet API does not expose. It affects only how to refuse. */
enum LoginMethod {
    NONE,
    BASIC,
    OTHER;

    private static final Pattern METHOD = Pattern.compile("<auth-method>([^<]*)<");
    private static final String MECHANISM =
            "jakarta.security.enterprise.authentication.mechanism.http.HttpAuthenticationMechanism";

    static LoginMethod of(ServletContext application, BeanManager beans) {
        if (hasMechanism(application, beans)) {
            return OTHER;
        }
        try (InputStream descriptor = application.getResourceAsStream("/WEB-INF/web.xml")) {
            return declaredIn(descriptor == null ? "" : new String(descriptor.readAllBytes(), UTF_8));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static LoginMethod declaredIn(String webXml) {
        Matcher method = METHOD.matcher(webXml.replaceAll("(?s)<!--.*?-->", ""));
        if (!method.find()) {
            return NONE;
        }
        return method.group(1).strip().equals("BASIC") ? BASIC : OTHER;
    }

    private static boolean hasMechanism(ServletContext application, BeanManager beans) {
        try {
            return !beans.getBeans(application.getClassLoader().loadClass(MECHANISM))
                    .isEmpty();
        } catch (ClassNotFoundException noJakartaSecurity) {
            return false;
        }
    }
}
