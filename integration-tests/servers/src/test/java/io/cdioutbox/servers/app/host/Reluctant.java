package io.cdioutbox.servers.app.host;

import io.cdioutbox.Durable;
import io.cdioutbox.servers.app.model.Notebook;
import io.cdioutbox.servers.app.model.Said;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Observes;

/** Fails until the topic has a note of consent, so that only a timer leads to its success. */
@ApplicationScoped
public class Reluctant {
    @Durable(queue = "reluctant")
    void on(@Observes Said said, Notebook notebook) {
        if (notebook.read(said.topic() + "-consent").isEmpty()) {
            throw new IllegalStateException("No consent yet");
        }
        notebook.write(said.topic() + "-reluctant", "done");
    }
}
