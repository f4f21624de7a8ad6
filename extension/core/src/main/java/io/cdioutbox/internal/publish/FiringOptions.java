package io.cdioutbox.internal.publish;

import static java.util.Objects.requireNonNull;

import io.cdioutbox.Outbox;
import io.cdioutbox.Store;
import io.cdioutbox.StoreId;
import io.cdioutbox.internal.payload.key.EventMember;
import jakarta.enterprise.inject.Any;
import jakarta.enterprise.inject.Default;
import jakarta.enterprise.inject.spi.EventContext;
import java.lang.annotation.Annotation;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** An event with the options that its caller has set. One thread owns it. */
public final class FiringOptions implements Outbox.Firing {
    private static final Instant LATEST_DELAY = Instant.parse("9999-12-31T00:00:00Z");
    private static final Annotation[] NO_QUALIFIERS = {};

    private final Object event;
    private final Optional<StoreId> store;
    private final Predicate<FiringOptions> firing;
    private @Nullable Object id;
    private boolean hasKey;
    private @Nullable Object key;
    private @Nullable String messageKey;
    private @Nullable Instant occurredAt;
    private Instant notBefore = Instant.EPOCH;
    private Duration delay = Duration.ZERO;
    private @Nullable String name;
    private @Nullable String onlyFor;
    private Annotation[] qualifiers = NO_QUALIFIERS;

    /** {@code store} is that of the {@code Outbox}, if it acts on a fixed one. */
    public FiringOptions(Object event, Optional<StoreId> store, Predicate<FiringOptions> firing) {
        this.event = requireNonNull(event, "event");
        this.store = store;
        this.firing = firing;
    }

    /** The options of an event that is being fired through a plain {@code Event}. */
    static FiringOptions of(Object event) {
        return new FiringOptions(event, Optional.empty(), unused -> false);
    }

    @Override
    public Outbox.Firing id(@Nullable Object id) {
        this.id = id;
        return this;
    }

    @Override
    public Outbox.Firing key(@Nullable Object key) {
        this.hasKey = true;
        this.key = key;
        return this;
    }

    /** As {@link #key}, but a handler that names a key of its own keeps that. */
    public void messageKey(String key) {
        this.messageKey = key;
    }

    @Override
    public Outbox.Firing occurredAt(Instant time) {
        this.occurredAt = requireNonNull(time, "occurredAt");
        return this;
    }

    @Override
    public Outbox.Firing notBefore(Instant time) {
        this.notBefore = time.isAfter(LATEST_DELAY) ? LATEST_DELAY : time;
        return this;
    }

    @Override
    public Outbox.Firing delay(Duration delay) {
        if (requireNonNull(delay, "delay").isNegative()) {
            throw new IllegalArgumentException("delay(" + delay
                    + ") is negative. Give zero or more, or use notBefore for a time that may have passed.");
        }
        this.delay = delay;
        return this;
    }

    @Override
    public Outbox.Firing replacing(Object name) {
        this.name = EventMember.nameText(name);
        return this;
    }

    @Override
    public Outbox.Firing onlyFor(String handler) {
        this.onlyFor = requireNonNull(handler, "onlyFor");
        return this;
    }

    @Override
    public Outbox.Firing qualifiers(Annotation... qualifiers) {
        this.qualifiers = qualifiers.clone();
        return this;
    }

    @Override
    public boolean fire() {
        return firing.test(this);
    }

    /**
     * Whether these options belong to the fired event. An observer may fire the same object again with other
     * qualifiers.
     */
    boolean describes(EventContext<?> fired) {
        return fired.getEvent() == event
                && explicit(fired.getMetadata().getQualifiers()).equals(explicit(Arrays.asList(qualifiers)));
    }

    private static Set<Annotation> explicit(Collection<Annotation> qualifiers) {
        var explicit = new HashSet<>(qualifiers);
        explicit.removeIf(qualifier -> qualifier instanceof Any || qualifier instanceof Default);
        return explicit;
    }

    Object event() {
        return event;
    }

    Optional<StoreId> store() {
        return store;
    }

    @Nullable
    Object id() {
        return id;
    }

    /** The key that replaces the event's own for this handler. */
    Optional<Route.Key> keyFor(Route route) {
        if (hasKey) {
            return Optional.of(new Route.Key(EventMember.text(key)));
        }
        return route.namesKeyOf(event)
                ? Optional.empty()
                : Optional.ofNullable(messageKey).map(Route.Key::new);
    }

    /** Whether all handlers get one given key. The rows of an event must agree on that, or a replay takes them for two. */
    boolean givesOneKey(Collection<Route> routes) {
        return hasKey || (messageKey != null && routes.stream().noneMatch(route -> route.namesKeyOf(event)));
    }

    @Nullable
    Instant occurredAt() {
        return occurredAt;
    }

    /** The end of the delay, rounded up to a millisecond, or 0 if it is over. */
    long delayedUntil(long nowMillis) {
        if (delay.isZero() && notBefore.equals(Instant.EPOCH)) {
            return 0;
        }
        Instant now = Instant.ofEpochMilli(nowMillis);
        Instant afterDelay = delay.toSeconds() < LATEST_DELAY.getEpochSecond() - now.getEpochSecond()
                ? now.plus(delay)
                : LATEST_DELAY;
        Instant end = Collections.max(List.of(notBefore, afterDelay));
        return end.isAfter(now) ? end.plusNanos(999_999).toEpochMilli() : 0;
    }

    /** The text of the name under which it replaces an earlier event. */
    @Nullable
    String name() {
        return name;
    }

    @Nullable
    String onlyFor() {
        return onlyFor;
    }

    /**
     * An event with no other qualifier than {@link Store} must reach the observers that ask for {@code @Default}. On
     * Liberty, the bean manager's {@code Event} does not add that qualifier even to an event with none.
     */
    Annotation[] qualifierArray() {
        return switch (qualifiers.length) {
            case 0 -> new Annotation[] {Default.Literal.INSTANCE};
            case 1 ->
                qualifiers[0] instanceof Store
                        ? new Annotation[] {qualifiers[0], Default.Literal.INSTANCE}
                        : qualifiers;
            default -> qualifiers;
        };
    }
}
