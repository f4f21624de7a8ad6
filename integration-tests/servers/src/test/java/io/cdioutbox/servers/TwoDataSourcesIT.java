package io.cdioutbox.servers;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cdioutbox.DispatchResult;
import io.cdioutbox.Filter;
import io.cdioutbox.Outbox;
import io.cdioutbox.servers.app.model.Note;
import io.cdioutbox.servers.app.model.Said;
import io.cdioutbox.servers.harness.Application;
import io.cdioutbox.servers.scenarios.InServer;
import org.assertj.core.api.InstanceOfAssertFactories;
import org.jboss.arquillian.container.test.api.Deployment;
import org.jboss.shrinkwrap.api.Archive;
import org.junit.jupiter.api.Test;

/** Entities on one data source and the outbox on another, neither of them XA. */
public class TwoDataSourcesIT extends InServer {
    @Deployment
    public static Archive<?> application() {
        return new Application("split")
                .setting("datasource", "jdbc/other")
                .setting("worker.enabled", "false")
                .tests(TwoDataSourcesIT.class)
                .war();
    }

    @Test
    void commitsNeitherHalf() {
        String topic = newTopic();
        assertThatThrownBy(() -> notebook().inTransaction(entities -> {
                    entities.persist(new Note(topic, "written first"));
                    entities.flush();
                    notebook().say(topic, "1");
                }))
                .hasMessageContainingAll("through jdbc/other", "jdbc/main", "not both XA", "Set outbox.datasource")
                .hasNoCause();
        assertThatThrownBy(() -> notebook().inTransaction(entities -> {
                    notebook().say(topic, "1");
                    entities.persist(new Note(topic, "written last"));
                }))
                .isInstanceOf(RuntimeException.class);

        assertThat(notebook().read(topic)).isEmpty();
        assertThat(bean(Outbox.class).statistics().waiting()).isZero();
    }

    @Test
    void aHandlerThatUsesTheEntitiesIsToldHowToReachThem() {
        Outbox outbox = bean(Outbox.class);
        commit(new Said(newTopic(), "1"));
        try {
            assertThat(outbox.dispatch())
                    .flatMap(DispatchResult::failures)
                    .first(InstanceOfAssertFactories.THROWABLE)
                    .hasMessageContainingAll(
                            "jdbc/other", "jdbc/main", "outbox.store.<name>.datasource", "@Durable(store");
        } finally {
            outbox.waiting(Filter.all()).setAside();
        }
    }
}
