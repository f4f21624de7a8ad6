package io.cdioutbox.servers.app.undiscovered;

import io.cdioutbox.Durable;
import io.cdioutbox.servers.app.model.Said;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.inject.spi.Extension;

/** A jar with an extension is a bean archive only if it has a {@code beans.xml}. */
@ApplicationScoped
public class BesideExtension {
    public static class Idle implements Extension {}

    @Durable
    void on(@Observes Said said) {}
}
