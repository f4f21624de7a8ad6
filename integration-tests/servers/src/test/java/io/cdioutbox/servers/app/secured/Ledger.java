package io.cdioutbox.servers.app.secured;

import io.cdioutbox.servers.app.model.Notebook;
import jakarta.annotation.Resource;
import jakarta.annotation.security.RolesAllowed;
import jakarta.ejb.SessionContext;
import jakarta.ejb.Stateless;
import jakarta.inject.Inject;

/** Notes, under the order's id, who booked it. */
@Stateless
@RolesAllowed("billing")
public class Ledger {
    @Resource
    SessionContext context;

    @Inject
    Notebook notebook;

    public void book(String orderId) {
        notebook.write(orderId, context.getCallerPrincipal().getName());
    }
}
