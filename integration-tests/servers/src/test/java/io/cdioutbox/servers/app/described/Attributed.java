package io.cdioutbox.servers.app.described;

import io.cdioutbox.Durable;
import io.cdioutbox.Inline;
import io.cdioutbox.servers.app.model.Said;
import jakarta.ejb.Stateless;
import jakarta.enterprise.event.Observes;

/** Its annotations are in order, and its descriptor is not. */
@Stateless(name = "Attributed")
public class Attributed {
    @Durable
    public void apart(@Observes Said said) {}

    @Durable
    public void harmless(@Observes Said said) {}

    @Durable
    public void later(@Observes Said said) {}

    @Inline
    public void inline(@Observes Said said) {}
}
