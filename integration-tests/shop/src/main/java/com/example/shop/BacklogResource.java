package com.example.shop;

import io.cdioutbox.Outbox;
import jakarta.enterprise.context.RequestScoped;
import jakarta.inject.Inject;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.core.MediaType;

@Path("backlog")
@Produces(MediaType.TEXT_PLAIN)
@RequestScoped
public class BacklogResource {
    @Inject
    Outbox outbox;

    /** The orders that have yet to be shipped. */
    @GET
    public long waiting() {
        return outbox.statistics().queue(Shipping.class.getName()).waiting();
    }

    /** The shipped orders that have yet to be invoiced, in either database. One that is crossing may count twice. */
    @GET
    @Path("invoices")
    public long invoices() {
        return outbox.stores().stream()
                .map(store -> outbox.in(store).statistics())
                .mapToLong(statistics ->
                        statistics.queue(Invoicing.class.getName() + "@billing").waiting())
                .sum();
    }

    /** The nodes that share the shipping. */
    @GET
    @Path("nodes")
    public long nodes() {
        return outbox.statistics().nodes().stream()
                .filter(node -> node.shares().getOrDefault(Shipping.class.getName(), 0.0) > 0)
                .count();
    }
}
