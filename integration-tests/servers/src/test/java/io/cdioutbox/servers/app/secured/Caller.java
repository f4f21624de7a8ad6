package io.cdioutbox.servers.app.secured;

import jakarta.annotation.Resource;
import jakarta.annotation.security.PermitAll;
import jakarta.ejb.SessionContext;
import jakarta.ejb.Stateless;

@Stateless
@PermitAll
public class Caller {
    @Resource
    SessionContext context;

    public String name() {
        return context.getCallerPrincipal().getName();
    }
}
