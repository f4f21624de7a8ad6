package io.cdioutbox;

import jakarta.enterprise.util.AnnotationLiteral;
import jakarta.inject.Qualifier;
import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Chooses a named store for an injected {@code Event} or {@link Outbox}. Fire into the store whose database your
 * transaction writes to.
 *
 * <pre>{@code
 * @Inject @Store("billing") Event<InvoiceSent> sent;
 * @Inject @Store("billing") Outbox billing;
 * }</pre>
 *
 * <p>It only chooses where an event is kept. Every observer that would get the event without it still does. The
 * deployment fails if no store has the name, or if an observer has this qualifier: to choose where a handler runs, use
 * {@link Durable#store()}.
 */
@Qualifier
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.FIELD, ElementType.PARAMETER, ElementType.METHOD, ElementType.TYPE})
public @interface Store {
    /** The name of the default store. */
    String DEFAULT = "default";

    /** The name in {@code outbox.store.<name>.datasource}, or {@link #DEFAULT}. */
    String value();

    /** The qualifier as an object, for {@code Event.select} and {@link Outbox.Firing#qualifiers}. */
    final class Literal extends AnnotationLiteral<Store> implements Store {
        private static final long serialVersionUID = 1;

        /** The store's name. */
        private final String value;

        private Literal(String value) {
            this.value = value;
        }

        /** The qualifier for the store of this name. */
        public static Literal of(String store) {
            return new Literal(store);
        }

        @Override
        public String value() {
            return value;
        }
    }
}
