package io.cdioutbox.servers.app.undiscovered;

import io.cdioutbox.Durable;
import io.cdioutbox.servers.app.model.Said;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;

@Singleton
public class PseudoScoped {
    @Durable
    void on(@Observes Said said) {}
}
