package io.cdioutbox.weld;

import static jakarta.enterprise.event.Reception.IF_EXISTS;
import static java.lang.annotation.RetentionPolicy.RUNTIME;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cdioutbox.Batch;
import io.cdioutbox.Durable;
import io.cdioutbox.Inline;
import io.cdioutbox.InlineFailure;
import jakarta.annotation.PostConstruct;
import jakarta.annotation.Priority;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.context.ContextNotActiveException;
import jakarta.enterprise.context.Dependent;
import jakarta.enterprise.context.RequestScoped;
import jakarta.enterprise.context.SessionScoped;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.inject.Instance;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import jakarta.interceptor.AroundInvoke;
import jakarta.interceptor.Interceptor;
import jakarta.interceptor.InterceptorBinding;
import jakarta.interceptor.InvocationContext;
import jakarta.transaction.TransactionScoped;
import java.io.Serializable;
import java.lang.annotation.Retention;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** CDI skips an observer in silence when a context is not active. The outbox never takes that for a call. */
class ProofOfCallTest extends OnPostgres {

    record User(String name) implements Serializable {}

    @SessionScoped
    static class Login implements Serializable {
        @Produces
        User user() {
            return new User("ann");
        }
    }

    abstract static class NeedsUser {
        @Inject
        User user;

        @Durable
        void on(@Observes Note note, Journal journal) {
            journal.handle(note.text());
        }
    }

    @ApplicationScoped
    static class Shared extends NeedsUser {}

    @RequestScoped
    static class PerRequest extends NeedsUser {}

    @Dependent
    static class PerCall extends NeedsUser {}

    @Singleton
    static class Single extends NeedsUser {}

    @TransactionScoped
    static class PerTransaction extends NeedsUser implements Serializable {}

    @Dependent
    static class InConstructor {
        @Inject
        InConstructor(User user) {}

        @Durable
        @SuppressWarnings("UnusedMethod")
        private void on(@Observes Batch<Note> notes) {}
    }

    @Dependent
    static class InPostConstruct extends Notes {
        @PostConstruct
        void start() {
            throw new ContextNotActiveException("No SessionScoped context");
        }
    }

    @Dependent
    static class InParameter {
        @Durable(transactional = false)
        static void on(@Observes Note note, User user) {}
    }

    @ApplicationScoped
    static class InBody {
        @Durable
        void on(@Observes Note note, Login login) {
            login.user();
        }
    }

    @InterceptorBinding
    @Retention(RUNTIME)
    @interface Audited {}

    @Audited
    @Interceptor
    @Priority(Interceptor.Priority.APPLICATION)
    static class Auditor {
        @Inject
        User user;

        @AroundInvoke
        Object audit(InvocationContext call) throws Exception {
            return call.proceed();
        }
    }

    @Audited
    @Dependent
    static class InInterceptor extends Notes {}

    @ParameterizedTest
    @ValueSource(
            classes = {
                Shared.class,
                PerRequest.class,
                PerCall.class,
                Single.class,
                PerTransaction.class,
                InConstructor.class,
                InPostConstruct.class,
                InInterceptor.class,
                InParameter.class,
                InBody.class
            })
    void aHandlerThatNeedsAnInactiveContextFailsItsAttemptWithTheCause(Class<?> handler) {
        start(manual(handler, Login.class, Auditor.class));
        node.fire(new Note("a"));

        outbox.dispatch();

        assertThat(script.calls()).isEmpty();
        assertThat(waiting()).singleElement().satisfies(event -> {
            assertThat(event.attempts()).isEqualTo(1);
            assertThat(event.lastFailure().trace()).contains("ContextNotActiveException", "SessionScoped");
        });
    }

    @Dependent
    static class Careful {
        static boolean loggedIn;

        @Inject
        Instance<Careful> others;

        @Inject
        void start(Instance<User> users) {
            if (loggedIn) {
                users.get();
            }
        }

        @Durable
        void on(@Observes Note note, Journal journal) {
            loggedIn = true;
            try {
                others.get();
            } catch (ContextNotActiveException e) {
                journal.handle(note.text());
            } finally {
                loggedIn = false;
            }
        }
    }

    @Test
    void aHandlerMayCatchTheFailureOfAnotherInstanceOfItsClass() {
        start(manual(Careful.class, Login.class));
        node.fire(new Note("a"));

        outbox.dispatch();

        assertThat(written()).containsExactly("a");
        assertThat(waiting()).isEmpty();
    }

    @Audited
    @Interceptor
    @Priority(Interceptor.Priority.APPLICATION)
    static class Filtering {
        @AroundInvoke
        Object skip(InvocationContext call) {
            return null;
        }
    }

    @Test
    void anInterceptorThatDoesNotProceedHasHandledTheEvent() {
        start(manual(InInterceptor.class, Filtering.class));
        node.fire(new Note("a"));

        outbox.dispatch();

        assertThat(script.calls()).isEmpty();
        assertThat(waiting()).isEmpty();
        assertThat(deadLetters()).isEmpty();
    }

    @Dependent
    static class InlinePerCall {
        @Inject
        User user;

        @Inline
        void on(@Observes Note note) {}
    }

    @RequestScoped
    static class InlinePerRequest extends InlinePerCall {}

    @SessionScoped
    static class InlineInSession implements Serializable {
        @Inline
        void on(@Observes Note note) {}
    }

    @ParameterizedTest
    @ValueSource(classes = {InlinePerCall.class, InlinePerRequest.class, InlineInSession.class})
    void anInlineObserverThatNeedsAnInactiveContextFailsItsCaller(Class<?> observer) {
        start(manual(observer, Login.class));

        assertThatThrownBy(() -> node.fire(new Note("a")))
                .isInstanceOf(InlineFailure.class)
                .hasStackTraceContaining(observer.getName() + "#on was not called")
                .hasStackTraceContaining("SessionScoped");
    }

    @SessionScoped
    static class Conditional implements Serializable {
        @Inline
        void on(@Observes(notifyObserver = IF_EXISTS) Note note, Journal journal) {
            journal.callOut(note.text());
        }
    }

    @Test
    void aConditionalInlineObserverIsSkippedAsItAsks() {
        start(manual(Conditional.class));

        node.fire(new Note("a"));

        assertThat(script.calls()).isEmpty();
    }
}
