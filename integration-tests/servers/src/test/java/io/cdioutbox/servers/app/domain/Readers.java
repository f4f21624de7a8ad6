package io.cdioutbox.servers.app.domain;

import static jakarta.enterprise.event.TransactionPhase.AFTER_SUCCESS;

import io.cdioutbox.Durable;
import io.cdioutbox.Inline;
import io.cdioutbox.servers.app.model.Notebook;
import jakarta.enterprise.context.RequestScoped;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Inject;
import jakarta.persistence.EntityManager;
import jakarta.transaction.Transactional;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** An observer of each kind. Each notes what it gets under the topic and its own name. */
@RequestScoped
public class Readers {
    public static final List<Posted> AFTER_SUCCESS_SEEN = new CopyOnWriteArrayList<>();

    @Inject
    Notebook notebook;

    /** An event whose durable handler raises another. */
    public record Forwarded(String topic) {}

    public void plain(@Observes Posted event) {
        notebook.write(event.topic() + " plain", event.text());
        // EclipseLink inserts the notes of one flush in any order.
        notebook.inTransaction(EntityManager::flush);
    }

    public void afterSuccess(@Observes(during = AFTER_SUCCESS) Posted event) {
        AFTER_SUCCESS_SEEN.add(event);
    }

    @Transactional
    public void inTransaction(Runnable work) {
        work.run();
    }

    @Inline
    @Transactional
    public void inline(@Observes Posted event) {
        if (event.text().equals("spoilt")) {
            throw new IllegalArgumentException("spoilt");
        }
        notebook.write(event.topic() + " inline", event.text());
        notebook.say(event.topic() + " said inline", event.text());
    }

    @Durable
    public void durable(@Observes Posted event) {
        notebook.write(event.topic(), event.text());
    }

    @Durable
    public void forward(@Observes Forwarded event) {
        notebook.inTransaction(entities -> entities.persist(new Letter(event.topic(), "forwarded")));
    }
}
