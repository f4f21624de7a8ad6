package io.cdioutbox.dashboard;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cdioutbox.Outbox;
import jakarta.annotation.Resource;
import jakarta.enterprise.concurrent.ManagedExecutorService;
import jakarta.enterprise.inject.spi.BeanManager;
import jakarta.inject.Inject;
import jakarta.json.bind.Jsonb;
import jakarta.json.bind.JsonbBuilder;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.time.Clock;
import java.util.Map;
import java.util.Optional;

/** Serves the page and its API. The jar's web fragment maps it to {@code /outbox/*}. */
@SuppressWarnings("NullAway.Init") // The server calls init first.
public class DashboardServlet extends HttpServlet {
    private static final long serialVersionUID = 1;
    private static final String API = "/api/";
    private static final Map<String, String> HEADERS = Map.of(
            "Content-Security-Policy",
                    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self';"
                            + " base-uri 'none'; form-action 'none'; frame-ancestors 'none';"
                            + " require-trusted-types-for 'script'",
            "X-Frame-Options", "DENY",
            "X-Content-Type-Options", "nosniff",
            "Cross-Origin-Resource-Policy", "same-origin",
            "Referrer-Policy", "same-origin",
            "Cache-Control", "no-store");

    @Inject
    transient Outbox outbox;

    @Inject
    transient Audit audit;

    @Inject
    transient BeanManager beans;

    @Resource(lookup = "java:comp/DefaultManagedExecutorService")
    transient ManagedExecutorService executor;

    private transient AccessControl access;
    private transient Api api;
    private transient Jsonb jsonb;

    /** For the server. */
    public DashboardServlet() {}

    @Override
    public void init() {
        Options options = Options.read(getServletContext().getClassLoader());
        access = new AccessControl(LoginMethod.of(getServletContext(), beans), options.role());
        jsonb = JsonbBuilder.create();
        api = new Api(outbox, options, audit, jsonb, executor, Clock.systemUTC());
    }

    @Override
    public void destroy() {
        api.close();
        try {
            jsonb.close();
        } catch (Exception e) {
            throw new IllegalStateException(e);
        }
    }

    @Override
    protected void service(HttpServletRequest request, HttpServletResponse response) throws IOException {
        try {
            // The headers come after the access check, since they would break a login form.
            Optional<String> user = access.admit(request, response);
            if (user.isPresent()) {
                HEADERS.forEach(response::setHeader);
                serve(request, response, user.get());
            }
        } catch (HttpException error) {
            if (!response.isCommitted()) {
                HEADERS.forEach(response::setHeader);
                if (ErrorPage.isAccepted(request) && !isForApi(request)) {
                    ErrorPage.send(error, response);
                } else {
                    send(error.response(), response);
                }
            }
        }
    }

    private void serve(HttpServletRequest request, HttpServletResponse response, String user) throws IOException {
        String path = request.getPathInfo();
        if (isForApi(request)) {
            AccessControl.requireOwnSite(request);
            String call = path.substring(API.length());
            response.setHeader("Allow", api.methodOf(call));
            send(api.handle(request.getMethod(), call, request.getQueryString(), user), response);
        } else if (!request.getMethod().equals("GET")) {
            response.setHeader("Allow", "GET");
            throw new HttpException(405, "Use GET for the page.");
        } else if (path == null) {
            // The page's links are relative, and so is this one: a proxy may have changed the host or the prefix.
            String mapping = request.getServletPath();
            response.setStatus(HttpServletResponse.SC_FOUND);
            response.setHeader("Location", mapping.substring(mapping.lastIndexOf('/') + 1) + "/");
        } else {
            Assets.send(path, response);
        }
    }

    private static boolean isForApi(HttpServletRequest request) {
        return request.getPathInfo() != null && request.getPathInfo().startsWith(API);
    }

    private void send(JsonResponse reply, HttpServletResponse response) throws IOException {
        response.setStatus(reply.status());
        response.setContentType("application/json;charset=UTF-8");
        response.getOutputStream().write(jsonb.toJson(reply.body()).getBytes(UTF_8));
    }
}
