package io.cdioutbox.dashboard;

import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.security.Principal;
import java.util.Optional;
import java.util.Set;

/**
 * Decides who may use the dashboard. It checks the role in code, for two reasons: WildFly answers a declared constraint
 * with 500 in a WAR that has no login, and no server's own error page says what to set up.
 */
final class AccessControl {
    private static final String CSRF_HEADER = "X-Requested-By";
    private static final String CHALLENGE = "WWW-Authenticate";
    private static final Set<String> OWN_SITE = Set.of("same-origin", "none");
    private static final String SET_UP = "The outbox's dashboard is for a signed-in user with the role %s"
            + ". If nothing asked you to sign in, set up a login for this application (a <login-config> in web.xml,"
            + " or a Jakarta Security mechanism) and give a user of the server that role. If it has a login, sign in to"
            + " the application first, or put /outbox/* under a <security-constraint>.";

    private final LoginMethod login;
    private final String role;

    AccessControl(LoginMethod login, String role) {
        this.login = login;
        this.role = role;
    }

    /** Returns the operator's name, or empty if the server has answered with its login page. */
    Optional<String> admit(HttpServletRequest request, HttpServletResponse response) throws IOException {
        // The server is asked only if it has a password to check or a login page to show. Asked for a mere challenge,
        // WildFly sends none, and Payara sends an error page that cannot be replaced.
        boolean askServer = login == LoginMethod.OTHER || request.getHeader("Authorization") != null;
        if (request.getUserPrincipal() == null && askServer) {
            try {
                if (!request.authenticate(response) && isLogin(response)) {
                    return Optional.empty();
                }
            } catch (ServletException noLogin) {
                throw anonymous(response);
            }
        }
        Principal user = request.getUserPrincipal();
        if (user == null) {
            throw anonymous(response);
        }
        if (!request.isUserInRole(role)) {
            throw HttpException.forbidden("You are signed in as " + user.getName() + ", who lacks the role " + role
                    + ". Add the user to a group of that name, or map the role in the server. On Open Liberty,"
                    + " a role from outbox.dashboard.role also needs a <security-role> in web.xml.");
        }
        return Optional.of(user.getName());
    }

    /**
     * Refuses a request that another site made through the operator's browser. A form cannot set a header. A script
     * can, if the application's CORS filter allows it, so the origin that the browser reports is checked too.
     */
    static void requireOwnSite(HttpServletRequest request) {
        String site = request.getHeader("Sec-Fetch-Site");
        String origin = request.getHeader("Origin");
        // Browsers send the first header only over HTTPS and to localhost.
        boolean own = site != null
                ? OWN_SITE.contains(site)
                : origin == null || origin.replaceFirst("^https?://", "").equalsIgnoreCase(request.getHeader("Host"));
        if (!own) {
            throw HttpException.forbidden(
                    "The API takes no request from another site. If this is the dashboard's own page,"
                            + " have the proxy pass on the Host header, or use HTTPS.");
        }
        if (request.getMethod().equals("POST") && request.getHeader(CSRF_HEADER) == null) {
            throw HttpException.forbidden(
                    "A change needs the header " + CSRF_HEADER + ", with any value, which no form can send.");
        }
    }

    /**
     * True if the server has sent a page or a redirect. After a bare challenge, the dashboard still explains itself.
     */
    private static boolean isLogin(HttpServletResponse response) {
        return response.isCommitted() || response.containsHeader("Location") || response.getContentType() != null;
    }

    private HttpException anonymous(HttpServletResponse response) {
        if (login == LoginMethod.BASIC && !response.containsHeader(CHALLENGE)) {
            response.setHeader(CHALLENGE, "Basic realm=\"outbox\", charset=\"UTF-8\"");
        }
        return new HttpException(response.containsHeader(CHALLENGE) ? 401 : 403, SET_UP.formatted(role));
    }
}
