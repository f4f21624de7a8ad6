package io.cdioutbox.internal.relay.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cdioutbox.Ordering;
import io.cdioutbox.StoreId;
import io.cdioutbox.internal.handler.HandlerRegistry;
import io.cdioutbox.internal.store.Shards;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What a node publishes in its lease. The text is part of the stored format: one line of URL-encoded words for each
 * fact. A reader skips the lines that it does not know. Queues go by their {@link QueueKeys}.
 *
 * @param worker false for a node that only fires
 * @param handlers the handlers that it has
 * @param served the queues of which it wants a share
 * @param claims the shards that it works on, or is about to
 * @param needs for a queue, a handler that it lacks and has read a row for
 * @param rated the queues, by their plain names, for which it has a rate
 * @param schema the highest schema version that it knows
 */
public record NodeAdvertisement(
        boolean worker,
        Set<DeclaredHandler> handlers,
        Set<String> served,
        Map<String, Shards> claims,
        Map<String, Need> needs,
        Set<String> rated,
        int schema) {

    /** A queue with no rows, and a name that no application can use. The owner of its shard 0 runs exclusive tasks. */
    public static final String EXCLUSIVE_TASKS = "";

    /**
     * A rate is written as a handler with this prefix, and as a need for it that outranks every other. Release 1.0.0
     * knows no rates, but it obeys the need, and so leaves the queue to the nodes that have the rate.
     */
    private static final String RATE = "\u001frate ";

    private static final String TURN_OF_RATE = Long.toString(Long.MAX_VALUE / 2);

    /** A handler's names, and where its rows are stored. */
    public record DeclaredHandler(Set<String> names, String queue, Ordering ordering) {}

    /** Of all the needs in a queue, the one with the highest turn decides which nodes may own it. */
    public record Need(String handler, long turn) {}

    /** An advertisement of this release. */
    public NodeAdvertisement(
            boolean worker,
            Set<DeclaredHandler> handlers,
            Set<String> served,
            Map<String, Shards> claims,
            Map<String, Need> needs) {
        this(worker, handlers, served, claims, needs, Set.of(), 2);
    }

    public static Set<DeclaredHandler> declare(HandlerRegistry handlers) {
        return handlers.all().stream()
                .map(handler -> new DeclaredHandler(handler.names(), handler.queue(), handler.ordering()))
                .collect(Collectors.toSet());
    }

    public boolean has(String handler) {
        return handlers.stream().anyMatch(declared -> declared.names().contains(handler));
    }

    /** For each of a store's queues, the fraction of its shards that the node claims. */
    Map<String, Double> claimedFractions(StoreId store) {
        var fractions = new HashMap<String, Double>();
        claims.forEach((key, shards) -> QueueKeys.queueOf(key, store)
                .ifPresent(queue -> fractions.put(queue, shards.size() / (double) Shards.COUNT)));
        fractions.remove(EXCLUSIVE_TASKS);
        return Map.copyOf(fractions);
    }

    Shards claimsIn(String queue) {
        return claims.getOrDefault(queue, Shards.NONE);
    }

    public NodeAdvertisement withClaims(Map<String, Shards> newClaims) {
        return new NodeAdvertisement(worker, handlers, served, newClaims, needs, rated, schema);
    }

    public NodeAdvertisement withRates(Set<String> queues) {
        return new NodeAdvertisement(worker, handlers, served, claims, needs, queues, schema);
    }

    public String write() {
        var lines = new ArrayList<Stream<String>>();
        lines.add(Stream.of("schema", Integer.toString(schema)));
        if (worker) {
            lines.add(Stream.of("worker"));
        }
        handlers.forEach(handler -> lines.add(Stream.concat(
                Stream.of("handler", handler.queue(), handler.ordering().name()), handler.names().stream())));
        served.forEach(queue -> lines.add(Stream.of("serve", queue)));
        new TreeMap<>(claims)
                .forEach((queue, shards) -> lines.add(Stream.of("claim", queue, Long.toHexString(shards.bits()))));
        needs.forEach((queue, need) -> lines.add(Stream.of("need", queue, need.handler(), Long.toString(need.turn()))));
        // These come last, since 1.0.0 keeps only the last need that a node has in a queue.
        for (String queue : new TreeSet<>(rated)) {
            lines.add(Stream.of("handler", queue, Ordering.NONE.name(), RATE + queue));
            lines.add(Stream.of("need", queue, RATE + queue, TURN_OF_RATE));
        }
        return lines.stream()
                .map(words -> words.map(word -> URLEncoder.encode(word, UTF_8)).collect(Collectors.joining(" ")))
                .collect(Collectors.joining("\n"));
    }

    public static NodeAdvertisement read(String text) {
        boolean worker = false;
        int schema = 1;
        var handlers = new HashSet<DeclaredHandler>();
        var served = new HashSet<String>();
        var claims = new HashMap<String, Shards>();
        var needs = new HashMap<String, Need>();
        var rated = new HashSet<String>();
        for (String line : text.split("\n", -1)) {
            List<String> words = Arrays.stream(line.split(" ", -1))
                    .map(word -> URLDecoder.decode(word, UTF_8))
                    .toList();
            if (words.size() > 2 && words.subList(2, words.size()).contains(RATE + words.get(1))) {
                rated.add(words.get(1));
                continue;
            }
            switch (words.get(0)) {
                case "schema" -> schema = Integer.parseInt(words.get(1));
                case "worker" -> worker = true;
                case "handler" ->
                    handlers.add(new DeclaredHandler(
                            Set.copyOf(words.subList(3, words.size())), words.get(1), ordering(words.get(2))));
                case "serve" -> served.add(words.get(1));
                case "claim" -> claims.put(words.get(1), new Shards(Long.parseLong(words.get(2), 16)));
                case "need" -> needs.put(words.get(1), new Need(words.get(2), Long.parseLong(words.get(3))));
                default -> {}
            }
        }
        return new NodeAdvertisement(worker, handlers, served, claims, needs, rated, schema);
    }

    /** An ordering from a later release must not stop this node's heartbeat. It only matters that it is not FIFO. */
    private static Ordering ordering(String name) {
        return Arrays.stream(Ordering.values())
                .filter(known -> known.name().equals(name))
                .findFirst()
                .orElse(Ordering.PER_KEY);
    }
}
