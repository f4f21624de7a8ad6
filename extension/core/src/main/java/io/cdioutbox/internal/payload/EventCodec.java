package io.cdioutbox.internal.payload;

import io.cdioutbox.DeadLetter.Reason;
import io.cdioutbox.Upcaster;
import io.cdioutbox.internal.payload.json.JsonText;
import io.cdioutbox.internal.payload.json.TypeCodec;
import io.cdioutbox.internal.payload.json.TypeCodecs;
import io.cdioutbox.internal.payload.type.DeclaredType;
import io.cdioutbox.internal.payload.type.EventTypes;
import io.cdioutbox.internal.payload.type.MappingException;
import io.cdioutbox.internal.payload.type.PayloadLimits.TooLarge;
import io.cdioutbox.internal.payload.value.DeepEquality;
import io.cdioutbox.spi.EventSerializer;
import jakarta.json.JsonValue;
import jakarta.json.bind.JsonbConfig;
import java.lang.reflect.Type;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Converts events to payloads and back, so that a handler gets exactly what was fired. It is built on the deploying
 * thread and is thread-safe afterwards. Its caches live as long as it does.
 */
public final class EventCodec implements AutoCloseable {

    /**
     * The application's settings and beans.
     *
     * @param serializer its replacement for the built-in JSON
     * @param userConfig its adapters, serializers and deserializers
     * @param upcasters its upcasters
     * @param knownTypes its classes that carry {@code @EventType}
     * @param maxPayloadBytes the largest payload, in UTF-8
     */
    public record Options(
            @Nullable EventSerializer serializer,
            @Nullable JsonbConfig userConfig,
            List<Upcaster> upcasters,
            Set<Class<?>> knownTypes,
            long maxPayloadBytes) {}

    /** An event's class with its type arguments, and how it is stored. */
    private record Binding(DeclaredType type, String name, int version, TypeCodec codec) {}

    private record Fired(Class<?> eventClass, Type firedType) {}

    private record Stored(String name, Type observedType) {}

    private final Map<Fired, Binding> forWriting = new ConcurrentHashMap<>();
    private final Map<Stored, Binding> forReading = new ConcurrentHashMap<>();
    private final Map<Class<?>, List<String>> names = new ConcurrentHashMap<>();
    private final @Nullable EventSerializer serializer;
    private final JsonText json;
    private final EventTypes eventTypes;
    private final Upcasters upcasters;
    private final TypeCodecs codecs;

    public EventCodec(Options options) {
        serializer = options.serializer();
        json = new JsonText(options.maxPayloadBytes());
        eventTypes = new EventTypes(options.knownTypes());
        upcasters = new Upcasters(options.upcasters());
        codecs = new TypeCodecs(options.userConfig(), eventTypes, upcasters::upcast, json);
    }

    /** The mistakes that the observed types and the upcasters show at deployment. */
    public List<EventProblem> problems(Set<Type> observedTypes) {
        return EventValidator.problems(observedTypes, eventTypes, upcasters, serializer == null ? codecs : null);
    }

    /**
     * Serializes an event.
     *
     * @throws IllegalArgumentException if it is too large, or would not come back unchanged
     */
    public Payload write(Object event, Type firedType) {
        Binding binding = forWriting.computeIfAbsent(
                new Fired(DeclaredType.classOf(event), firedType), fired -> bind(fired.eventClass, fired.firedType));
        try {
            String text = serializer == null ? json.write(binding.codec, event) : serialize(serializer, event, binding);
            return new Payload(binding.name, binding.version, text);
        } catch (MappingException e) {
            throw refusal(event, e.describe());
        } catch (TooLarge e) {
            throw refusal(event, e.getMessage());
        } catch (StackOverflowError e) {
            throw refusal(event, "it is nested too deeply for this thread, or an adapter calls itself. Flatten it.");
        }
    }

    /**
     * Checks that a freshly started node would give this very event to a handler of the observed type.
     *
     * @throws IllegalArgumentException if it would not
     */
    public void checkReadable(Object event, Payload payload, Type observedType) {
        Class<?> eventClass = DeclaredType.classOf(event);
        DeclaredType read = null;
        try {
            read = resolve(payload, observedType).type;
        } catch (UnreadableEvent e) {
            // The event is refused below, with advice for the code that fired it.
        }
        if (read == null || read.raw() != eventClass) {
            throw refusal(
                    event,
                    "a node that has just started would not find this class by its stored name "
                            + MappingException.quote(payload.type()) + " for a handler of " + observedType.getTypeName()
                            + ". Make that type sealed; or give the class an @EventType with a name of its own, in a"
                            + " bean archive with bean-discovery-mode=\"all\"; or observe the class itself.");
        }
        // A codec can read what it wrote, but a handler may declare other type arguments than the caller of fire.
        if (serializer != null || !read.arguments().isEmpty()) {
            readBack(event, payload, observedType);
        }
    }

    /**
     * Deserializes an event. Its type is checked before any class is initialized or any text is parsed.
     *
     * @throws UnreadableEvent if it cannot be read completely
     */
    public Object read(Payload payload, Type observedType) {
        Binding binding = resolve(payload, observedType);
        try {
            return serializer == null
                    ? binding.codec.read(current(payload, binding))
                    : deserialize(serializer, payload, binding);
        } catch (UnreadableEvent e) {
            throw e;
        } catch (RuntimeException | LinkageError | StackOverflowError e) {
            MappingException failure =
                    e instanceof MappingException own ? own : MappingException.thrownBy("the application's code", e);
            throw new UnreadableEvent(
                    Reason.UNREADABLE_PAYLOAD, false, binding.name + " cannot be read: " + failure.describe());
        }
    }

    /** The stored name of a class, then its aliases and its Java name. */
    public List<String> names(Class<?> eventClass) {
        Class<?> parent = eventClass.getSuperclass();
        return names.computeIfAbsent(parent != null && parent.isEnum() ? parent : eventClass, EventTypes::names);
    }

    /** Whether events with this stored name are of this class, or of a subtype. */
    public boolean isA(String storedName, Class<?> type) {
        Class<?> found = eventTypes.find(storedName, type);
        return found != null && type.isAssignableFrom(found);
    }

    public boolean hasOwnSerializer() {
        return serializer != null;
    }

    @Override
    public void close() {
        codecs.close();
    }

    private Binding resolve(Payload payload, Type observedType) {
        return forReading.computeIfAbsent(
                new Stored(payload.type(), observedType),
                stored -> bind(classOf(stored.name, observedType), observedType));
    }

    private Class<?> classOf(String name, Type observedType) {
        Class<?> observed = DeclaredType.of(observedType).raw();
        Class<?> type = eventTypes.find(name, observed);
        if (type == null) {
            throw new UnreadableEvent(
                    Reason.UNKNOWN_TYPE,
                    false,
                    "No " + observed.getName() + " has the stored type " + MappingException.quote(name)
                            + ". Deploy the version that has it, or add the name to the aliases of its @EventType.");
        }
        if (!observed.isAssignableFrom(type) || DeclaredType.isJdk(observed)) {
            throw new UnreadableEvent(
                    Reason.TYPE_NOT_OBSERVED,
                    true,
                    "The stored type " + MappingException.quote(name) + " is not a " + observed.getName()
                            + ", which the handler observes.");
        }
        return type;
    }

    private Binding bind(Class<?> eventClass, Type seenAs) {
        DeclaredType type = DeclaredType.of(seenAs).narrowTo(eventClass);
        return new Binding(type, names(eventClass).get(0), EventTypes.version(eventClass), codecs.exact(type));
    }

    private JsonValue current(Payload payload, Binding binding) {
        JsonValue stored;
        try {
            stored = json.parse(payload.text());
        } catch (RuntimeException | StackOverflowError e) {
            throw new UnreadableEvent(
                    Reason.UNREADABLE_PAYLOAD,
                    serializer == null,
                    binding.name + " cannot be read: its payload is not one whole JSON value.");
        }
        return payload.version() == binding.version
                ? stored
                : upcasters.upcast(binding.type.raw(), payload.version(), stored);
    }

    private void readBack(Object event, Payload payload, Type observedType) {
        String problem;
        try {
            Object copy = read(payload, observedType);
            String difference = serializer != null
                    ? DeepEquality.differenceUnlessEqual(event, copy)
                    : DeepEquality.difference(event, copy);
            if (difference == null) {
                return;
            }
            problem = (difference.isEmpty() ? "it" : difference) + " would arrive changed.";
        } catch (UnreadableEvent e) {
            problem = e.getMessage();
        }
        throw refusal(
                event,
                "for a handler of " + observedType.getTypeName() + ", " + problem
                        + (serializer != null
                                ? " Make the EventSerializer read back all that it writes."
                                : " Observe and fire the event with the same type arguments."));
    }

    private String serialize(EventSerializer own, Object event, Binding binding) {
        String text;
        try {
            text = Objects.requireNonNull(own.serialize(event, binding.type.reflected()));
        } catch (RuntimeException e) {
            throw MappingException.thrownBy("the EventSerializer", e);
        }
        json.checkSize(text);
        return text;
    }

    private Object deserialize(EventSerializer own, Payload payload, Binding binding) {
        String text = payload.version() == binding.version
                ? payload.text()
                : current(payload, binding).toString();
        try {
            return binding.type.raw().cast(Objects.requireNonNull(own.deserialize(text, binding.type.reflected())));
        } catch (RuntimeException e) {
            throw MappingException.thrownBy("the EventSerializer", e);
        }
    }

    private static IllegalArgumentException refusal(Object event, @Nullable String problem) {
        return new IllegalArgumentException(event.getClass().getName() + " cannot be stored: " + problem);
    }
}
