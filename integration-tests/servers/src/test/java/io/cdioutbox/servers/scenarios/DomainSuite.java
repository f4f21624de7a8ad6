package io.cdioutbox.servers.scenarios;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cdioutbox.InlineFailure;
import io.cdioutbox.servers.app.domain.Card;
import io.cdioutbox.servers.app.domain.Letter;
import io.cdioutbox.servers.app.domain.Posted;
import io.cdioutbox.servers.app.domain.Readers;
import io.cdioutbox.servers.app.domain.Revisions;
import io.cdioutbox.servers.app.ejb.Postman;
import jakarta.persistence.EntityManager;
import jakarta.transaction.UserTransaction;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Aggregates and inline observers. They have deployments of their own, since they change when a commit flushes. */
public abstract class DomainSuite extends InServer {
    private final String topic = newTopic();

    private void save(Consumer<EntityManager> work) {
        notebook().inTransaction(work);
    }

    private Letter saved() {
        var letter = new Letter(newTopic(), "made");
        save(entities -> entities.persist(letter));
        return letter;
    }

    /** Only the durable observers are waited for. */
    private void assertEveryKindGot(String... texts) {
        assertThat(notebook().read(topic + " plain")).as("plain").containsExactly(texts);
        assertThat(notebook().read(topic + " inline")).as("inline").containsExactly(texts);
        assertThat(Readers.AFTER_SUCCESS_SEEN)
                .filteredOn(event -> event.topic().equals(topic))
                .extracting(Posted::text)
                .as("after success, for which CDI promises no order")
                .containsExactlyInAnyOrder(texts);
        awaitNotes(topic, texts);
        awaitNotes(topic + " said inline", texts);
    }

    @Test
    void eventsThatShareATransactionSeeFreshEntitiesAndFireOnce() {
        long letter = saved().id();
        String[] numbers = IntStream.range(0, 80).mapToObj(n -> "" + n).toArray(String[]::new);
        commit(IntStream.range(0, numbers.length)
                .mapToObj(n -> new Revisions.Revised(topic, letter, n))
                .toArray());

        awaitNotes(topic, numbers);
        eventually(() -> assertThat(notebook().read(topic + " copy")).hasSameSizeAs(numbers));
        eventually(() -> assertThat(notebook().read(topic + " callback")).hasSameSizeAs(numbers));
        eventually(() -> assertThat(notebook().read(topic + " inline")).containsExactly(numbers));
        assertThat(Revisions.CALLS)
                .hasSizeGreaterThan(numbers.length)
                .allMatch(call -> call.callsInRequest() == 1)
                .allMatch(call -> call.event().number() == 0
                        || call.body().equals("" + (call.event().number() - 1)))
                .extracting(Revisions.Call::found)
                .doesNotHaveDuplicates();
    }

    @Test
    void aManagedAggregateFiresHoweverItIsSaved() {
        var letter = new Letter(topic, "persisted");
        save(entities -> entities.persist(letter));
        save(entities -> entities.find(Letter.class, letter.id()).post(topic, "unchanged"));
        save(entities -> entities.find(Letter.class, letter.id()).attach(new Letter(topic, "cascaded")));
        save(entities -> {
            Letter lazy = entities.getReference(Letter.class, letter.id());
            lazy.post(topic, "lazy");
            lazy.edit(topic, "edited");
        });
        save(entities -> {
            Letter found = entities.find(Letter.class, letter.id());
            assertThat(found.body()).isEqualTo("edited");
            found.post(topic, "removed");
            entities.remove(found);
        });

        assertEveryKindGot("persisted", "unchanged", "cascaded", "lazy", "edited", "removed");
    }

    @Test
    void aDetachedAggregateFiresOnceWhenAMergeCommits() {
        Letter letter = saved();
        save(entities -> {
            letter.post(topic, "detached");
            Letter found = entities.find(Letter.class, letter.id());
            found.edit(topic, "never saved");
            entities.detach(found);
        });
        assertThatThrownBy(() -> save(entities -> {
                    entities.merge(letter);
                    entities.flush();
                    throw new IllegalStateException("given up");
                }))
                .hasStackTraceContaining("given up");
        save(entities -> entities.merge(letter));
        save(entities -> entities.merge(letter));
        save(entities -> entities.merge(new Letter(topic, "new")));

        assertEveryKindGot("detached", "new");
    }

    @Test
    void whatAnAggregateRaisesOnceItIsWrittenFiresThoughItIsClearedAway() {
        var letter = new Letter(newTopic(), "made");
        letter.tellOfWrites(topic);
        save(entities -> {
            entities.persist(letter);
            entities.flush();
            entities.clear();
        });
        save(entities -> {
            Letter found = entities.find(Letter.class, letter.id());
            found.tellOfWrites(topic);
            entities.remove(found);
        });

        assertEveryKindGot("written", "written");
    }

    @Test
    void theInterfaceFormFires() {
        var card = new Card();
        card.raise(new Posted(topic, "persisted"));
        save(entities -> entities.persist(card));
        save(entities -> entities.find(Card.class, card.id()).raise(new Posted(topic, "unchanged")));

        assertEveryKindGot("persisted", "unchanged");
    }

    @Test
    void inlineObserversFollowTheCommitOfAnEjbAndOfAUserTransaction() throws Exception {
        bean(Postman.class).inTransaction(entities -> entities.persist(new Letter(topic, "container")));
        UserTransaction transaction = bean(UserTransaction.class);
        transaction.begin();
        save(entities -> entities.persist(new Letter(topic, "by hand")));
        transaction.commit();

        assertEveryKindGot("container", "by hand");
    }

    @Test
    void anInlineObserverHasItsTransactionWhenItsOwnBeanFired() {
        bean(Readers.class).inTransaction(() -> fire(new Posted(topic, "own")));

        awaitNotes(topic + " said inline", "own");
    }

    @Test
    void anInlineFailureReachesTheCallerAndTheCommitStands() {
        assertThatThrownBy(() -> commit(new Posted(topic, "spoilt")))
                .isInstanceOf(InlineFailure.class)
                .hasRootCauseMessage("spoilt");

        awaitNotes(topic, "spoilt");
    }

    @Test
    void aHandlerMaySaveAnAggregate() {
        commit(new Readers.Forwarded(topic));

        awaitNotes(topic + " inline", "forwarded");
        awaitNotes(topic, "forwarded");
    }
}
