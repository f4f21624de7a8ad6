package io.cdioutbox.servers.app.domain;

import io.cdioutbox.Durable;
import io.cdioutbox.OrderingKey;
import io.cdioutbox.servers.app.model.Notebook;
import jakarta.enterprise.context.RequestScoped;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Inject;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** A handler that shares its transactions, and changes aggregates. */
@RequestScoped
public class Revisions {
    public static final List<Call> CALLS = new CopyOnWriteArrayList<>();

    @Inject
    Notebook notebook;

    @Inject
    CallsInTransaction shared;

    private int callsInRequest;

    public record Revised(@OrderingKey String topic, long letter, int number) {}

    /** {@code place} counts from 1 in each transaction. */
    public record Call(Revised event, Letter found, String body, int place, int callsInRequest) {}

    /** The first event that follows another in its transaction fails once. */
    @Durable(eventsPerTransaction = 16)
    public void revise(@Observes Revised event) {
        notebook.inTransaction(entities -> {
            Letter letter = entities.find(Letter.class, event.letter());
            int place = shared.count();
            boolean isFirstToShare = place > 1 && CALLS.stream().allMatch(call -> call.place() == 1);
            CALLS.add(new Call(event, letter, letter.body(), place, ++callsInRequest));
            letter.edit(event.topic(), "" + event.number());

            var copy = new Letter(event.topic() + " copy", "made");
            copy.tellOfWrites(event.topic() + " callback");
            entities.persist(copy);
            if (isFirstToShare) {
                throw new IllegalStateException("planned");
            }
        });
    }
}
