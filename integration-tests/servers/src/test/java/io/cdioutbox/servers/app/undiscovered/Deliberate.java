package io.cdioutbox.servers.app.undiscovered;

import io.cdioutbox.ContextPropagator;
import io.cdioutbox.Durable;
import io.cdioutbox.servers.app.model.Notebook;
import io.cdioutbox.servers.app.model.Said;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.context.Dependent;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.inject.Alternative;
import jakarta.enterprise.inject.Produces;
import jakarta.enterprise.inject.Specializes;
import jakarta.enterprise.inject.Vetoed;
import java.util.Map;

/** Classes that are no beans on purpose, and one handler that is. */
public interface Deliberate {

    class Base {
        @Durable
        void on(@Observes Said said, Notebook notebook) {
            notebook.write(said.topic() + "-heard", getClass().getSimpleName());
        }
    }

    @Dependent
    class General extends Base {}

    @Dependent
    @Specializes
    class Special extends General {}

    @Vetoed
    class Retired extends Base {}

    @Dependent
    @Alternative
    class Unselected extends Base {}

    class Excluded extends Base {}

    class Produced implements ContextPropagator {
        @Override
        public Map<String, String> capture() {
            return Map.of();
        }

        @Override
        public Restored restore(Map<String, String> headers) {
            return () -> {};
        }
    }

    @ApplicationScoped
    class Producers {
        @Produces
        ContextPropagator propagator() {
            return new Produced();
        }
    }
}
