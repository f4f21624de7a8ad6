package io.cdioutbox.servers.app.secured;

import io.cdioutbox.Durable;
import jakarta.annotation.security.PermitAll;
import jakarta.annotation.security.RunAs;
import jakarta.ejb.Stateless;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Inject;

@Stateless
@RunAs("billing")
@PermitAll
public class Invoicing {
    @Inject
    Ledger ledger;

    @Durable
    public void book(@Observes OrderPlaced event) {
        ledger.book(event.orderId());
    }
}
