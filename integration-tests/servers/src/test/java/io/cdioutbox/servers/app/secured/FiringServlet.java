package io.cdioutbox.servers.app.secured;

import io.cdioutbox.Outbox;
import io.cdioutbox.servers.app.model.Notebook;
import jakarta.annotation.security.DeclareRoles;
import jakarta.inject.Inject;
import jakarta.servlet.annotation.HttpConstraint;
import jakarta.servlet.annotation.ServletSecurity;
import jakarta.servlet.annotation.WebServlet;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;

/** Acts for a signed-in user. The path says what to do, and the query is the topic of the notes. */
@WebServlet({"/book", "/order", "/probe"})
@DeclareRoles({"billing", "outbox-admin"})
@ServletSecurity(@HttpConstraint(rolesAllowed = {"billing", "outbox-admin"}))
public class FiringServlet extends HttpServlet {
    private static final long serialVersionUID = 1;

    @Inject
    transient Notebook notebook;

    @Inject
    transient Outbox outbox;

    @Inject
    transient Ledger ledger;

    @Inject
    transient PlainHandlers.RequestData data;

    @Override
    protected void doPost(HttpServletRequest request, HttpServletResponse response) {
        String topic = request.getQueryString();
        data.set("of the user");
        switch (request.getServletPath()) {
            case "/book" -> ledger.book(topic);
            case "/order" -> fire(new OrderPlaced(topic));
            default -> fire(new PlainHandlers.Probe(topic));
        }
    }

    private void fire(Object event) {
        notebook.inTransaction(entities -> outbox.event(event).fire());
    }
}
