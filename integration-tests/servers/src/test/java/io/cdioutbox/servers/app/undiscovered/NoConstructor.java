package io.cdioutbox.servers.app.undiscovered;

import io.cdioutbox.Durable;
import io.cdioutbox.servers.app.model.Said;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Observes;

@ApplicationScoped
public class NoConstructor {
    NoConstructor(String name) {}

    @Durable
    void on(@Observes Said said) {}
}
