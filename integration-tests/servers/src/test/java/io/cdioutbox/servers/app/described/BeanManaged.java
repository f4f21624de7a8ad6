package io.cdioutbox.servers.app.described;

import io.cdioutbox.Durable;
import io.cdioutbox.servers.app.model.Said;
import jakarta.enterprise.event.Observes;

/** A session bean by its descriptor alone. */
public class BeanManaged {
    @Durable
    public void on(@Observes Said said) {}
}
