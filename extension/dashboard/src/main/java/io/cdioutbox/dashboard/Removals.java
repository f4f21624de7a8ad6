package io.cdioutbox.dashboard;

import io.cdioutbox.Erasure;
import io.cdioutbox.Filter;
import io.cdioutbox.Outbox;
import io.cdioutbox.OutboxStatus;
import io.cdioutbox.dashboard.OperatorAction.Kind;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * The calls that cancel and erase events in one store. Both are audited as {@link Kind#DISCARD}, since a node of an older
 * release could not read a stored action of a new kind.
 */
final class Removals {
    private static final String ACTION = "action";
    private static final Set<String> PERSONAL = Set.of("key", "payload");

    private final Outbox outbox;
    private final Overview overview;
    private final Audit audit;

    Removals(Outbox outbox, Overview overview, Audit audit) {
        this.outbox = outbox;
        this.overview = overview;
        this.audit = audit;
    }

    JsonResponse cancel(QueryParameters query, String user) {
        String type = query.only("type", "name", "id").required("type");
        String name = query.required("name");
        Optional<String> meant = query.find("id");
        Class<?> eventClass = observedClass(type);
        // A name is often a customer's key, which a later erasure would not find here.
        var target = new HashMap<>(Map.of(ACTION, "cancel", "type", type, "name", "***"));
        meant.ifPresent(id -> target.put("id", id));
        audit.requested(outbox.store(), user, Kind.DISCARD, target);
        audit.atomically(() -> {
            if (meant.isPresent() && !waits(meant.get())) {
                throw HttpException.conflict("The event is no longer waiting. Look at it again.");
            }
            if (!outbox.cancel(eventClass, name)) {
                throw HttpException.notFound("No waiting " + type + " has the name \"" + name
                        + "\". Give the value that the application passed to replacing, which need not be the key.");
            }
            if (meant.isPresent() && waits(meant.get())) {
                throw HttpException.conflict(
                        "\"" + name + "\" is the name of another event, so nothing was cancelled.");
            }
            audit.record(outbox, user, Kind.DISCARD, target, 1);
        });
        overview.changed();
        return JsonResponse.ok(Map.of("count", 1));
    }

    JsonResponse erase(QueryParameters query, String user) {
        Filter filter = query.filterAnd("at-most", "none-since").filter();
        if (query.find("id").isEmpty() && PERSONAL.stream().noneMatch(query.conditions()::containsKey)) {
            throw HttpException.badRequest("Say whose events to erase: give a key, an id or a payload.");
        }
        // The log and the audit trail must not keep what is being erased.
        var target = new HashMap<>(query.conditions());
        target.replaceAll((name, value) -> PERSONAL.contains(name) ? "***" : value);
        target.put(ACTION, "erase");
        audit.requested(outbox.store(), user, Kind.DISCARD, target);
        Erasure erased = audit.resultOfAtomically(() -> {
            query.number("at-most").ifPresent(atMost -> Actions.requireConfirmed(count(filter), atMost));
            query.time("none-since").ifPresent(time -> requireNone(filter.firedSince(time)));
            Erasure erasure = outbox.erase(filter);
            if (erasure.total() > 0) {
                audit.record(outbox, user, Kind.DISCARD, target, erasure.total());
            }
            return erasure;
        });
        overview.changed();
        return JsonResponse.ok(JsonViews.erasure(erased));
    }

    /** The count alone would not tell if one event has left and another has come. */
    private void requireNone(Filter unseen) {
        if (count(unseen) > 0) {
            throw HttpException.conflict("Newer events match than those that you saw. Look at them, and erase again.");
        }
    }

    private boolean waits(String id) {
        return outbox.waiting(Filter.all().id(id)).count() > 0;
    }

    private long count(Filter filter) {
        return outbox.waiting(filter).count()
                + outbox.deadLetters(filter).count()
                + outbox.history(filter).count();
    }

    private Class<?> observedClass(String type) {
        return outbox.status().handlers().stream()
                .flatMap(handler -> classOf(type, handler).stream())
                .findFirst()
                .orElseThrow(() -> HttpException.badRequest("No handler observes the type \"" + type
                        + "\". Give the stored name of an observed class, or the full name of the event's class."));
    }

    /** It initializes no class, and returns none that the handler does not observe. */
    private static Optional<Class<?>> classOf(String type, OutboxStatus.Handler handler) {
        if (handler.eventType().equals(type)) {
            return Optional.of(handler.eventClass());
        }
        try {
            return Optional.<Class<?>>of(
                            Class.forName(type, false, Thread.currentThread().getContextClassLoader()))
                    .filter(handler.eventClass()::isAssignableFrom);
        } catch (ClassNotFoundException | NoClassDefFoundError unknown) {
            return Optional.empty();
        }
    }
}
