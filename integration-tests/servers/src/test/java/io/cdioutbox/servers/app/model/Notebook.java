package io.cdioutbox.servers.app.model;

import io.cdioutbox.Durable;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Event;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Inject;
import jakarta.persistence.EntityManager;
import jakarta.persistence.PersistenceContext;
import jakarta.transaction.Transactional;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;

@ApplicationScoped
public class Notebook {
    @PersistenceContext(unitName = "notes")
    EntityManager entities;

    @Inject
    Event<Said> said;

    @Transactional
    public Note write(String topic, String body) {
        var note = new Note(topic, body);
        entities.persist(note);
        return note;
    }

    /** The notes of a topic, oldest first. */
    @Transactional
    public List<String> read(String topic) {
        return entities.createQuery("SELECT n.body FROM Note n WHERE n.topic = :topic ORDER BY n.id", String.class)
                .setParameter("topic", topic)
                .getResultList();
    }

    @Transactional
    public void inTransaction(Consumer<EntityManager> work) {
        work.accept(entities);
    }

    /** Fires in the caller's transaction, if there is one. */
    public void say(String topic, String... texts) {
        Stream.of(texts).forEach(text -> said.fire(new Said(topic, text)));
    }

    @Durable
    void record(@Observes Said event) {
        entities.persist(new Note(event.topic(), event.text()));
    }
}
