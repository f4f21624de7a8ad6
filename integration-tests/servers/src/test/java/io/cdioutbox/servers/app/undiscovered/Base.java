package io.cdioutbox.servers.app.undiscovered;

import io.cdioutbox.Inline;
import io.cdioutbox.servers.app.model.Said;
import jakarta.enterprise.event.Observes;

public abstract class Base {
    @Inline
    void on(@Observes Said said) {}
}
