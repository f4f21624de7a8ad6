package io.cdioutbox.internal.payload;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.cdioutbox.Upcaster;
import jakarta.json.bind.JsonbConfig;
import java.lang.reflect.Type;
import java.util.List;
import java.util.Set;
import org.assertj.core.api.ThrowableAssertAlternative;

/** Two codecs with the same options: one node fires, and another, which has seen nothing fired, reads. */
record Codecs(EventCodec firing, EventCodec reading) {
    static final long LIMIT = 10 << 20;

    static Codecs of(EventCodec.Options options) {
        return new Codecs(new EventCodec(options), new EventCodec(options));
    }

    static Codecs knowing(Class<?>... knownTypes) {
        return of(new EventCodec.Options(null, null, List.of(), Set.of(knownTypes), LIMIT));
    }

    static Codecs upcasting(Upcaster... upcasters) {
        return of(new EventCodec.Options(null, null, List.of(upcasters), Set.of(), LIMIT));
    }

    static Codecs configured(JsonbConfig config) {
        return of(new EventCodec.Options(null, config, List.of(), Set.of(), LIMIT));
    }

    Payload fire(Object event, Type fired, Type observed) {
        Payload payload = firing.write(event, fired);
        firing.checkReadable(event, payload, observed);
        return payload;
    }

    String text(Object event) {
        return fire(event, event.getClass(), event.getClass()).text();
    }

    @SuppressWarnings("unchecked")
    <T> T deliver(T event, Type fired, Type observed) {
        assertThat(problems(observed)).isEmpty();
        return (T) reading.read(fire(event, fired, observed), observed);
    }

    <T> T deliver(T event) {
        return deliver(event, event.getClass(), event.getClass());
    }

    void assertArrivesEqual(Object event) {
        assertThat(deliver(event)).isNotSameAs(event).isEqualTo(event);
    }

    ThrowableAssertAlternative<IllegalArgumentException> assertRefused(Object event) {
        return assertThatIllegalArgumentException().isThrownBy(() -> text(event));
    }

    List<String> problems(Type... observed) {
        return reading.problems(Set.of(observed)).stream()
                .map(EventProblem::message)
                .toList();
    }

    <T> T read(Class<T> type, String text) {
        return type.cast(reading.read(new Payload(type.getName(), 1, text), type));
    }

    UnreadableEvent unreadable(Payload payload, Type observed) {
        UnreadableEvent thrown = catchThrowableOfType(UnreadableEvent.class, () -> reading.read(payload, observed));
        assertThat(thrown).as("reading %s", payload.text()).isNotNull().hasNoCause();
        return thrown;
    }

    UnreadableEvent unreadable(Class<?> type, String text) {
        return unreadable(new Payload(type.getName(), 1, text), type);
    }
}
