package io.cdioutbox.internal.relay.cluster;

import static java.lang.System.Logger.Level.DEBUG;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.cdioutbox.StoreId;
import io.cdioutbox.internal.store.Hint;
import io.cdioutbox.internal.store.Time;
import io.cdioutbox.spi.WakeSignal;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Passes hints between nodes, coalesced, and only while there are other nodes. A message is the sender's identity and
 * then words: a hint as {@code queue,kind,value}, {@code poll}, or {@code refresh}. Any thread may call it.
 */
public final class Wakeups {
    private static final System.Logger LOG = System.getLogger(Wakeups.class.getName());
    private static final String POLL = "poll";
    private static final String REFRESH = "refresh";
    private static final int LONGEST_MESSAGE = 6900;
    private static final int ROOM_FOR_REFRESHES = 50;
    /** A hint for this queue stands for {@code refresh} in a store other than the default one. */
    private static final String ALL_QUEUES = "";

    private static final long BETWEEN_MESSAGES = MILLISECONDS.toNanos(3);

    /**
     * What to do with a message from another node.
     *
     * @param poll runs if the sender had too many hints to send
     * @param refresh runs if an operator has changed rows
     */
    public record Receiver(BiConsumer<StoreId, List<Hint>> hinted, Runnable poll, Consumer<StoreId> refresh) {}

    private final String node;
    private final Executor executor;
    private final Time time;
    private final WakeSignal signal;
    private final Receiver receiver;
    private final Set<String> words = new LinkedHashSet<>();
    private final Object listening = new Object();
    private int length;
    private boolean sending;
    private volatile boolean hasAudience;
    private WakeSignal.@Nullable Subscription subscription;

    public Wakeups(String node, WakeSignal signal, Executor executor, Time time, Receiver receiver) {
        this.node = node;
        this.signal = signal;
        this.executor = executor;
        this.time = time;
        this.receiver = receiver;
    }

    /** Sets whether any other node would act on a message, and whether this node listens to the others. */
    public void connect(boolean send, boolean listen) {
        hasAudience = send;
        synchronized (listening) {
            try {
                if (listen && subscription == null) {
                    subscription = signal.listen(this::receive);
                } else if (!listen && subscription != null) {
                    WakeSignal.Subscription ending = subscription;
                    subscription = null;
                    ending.close();
                }
            } catch (RuntimeException e) {
                LOG.log(DEBUG, "The wake signal failed; polling goes on", e);
            }
        }
    }

    public void send(StoreId store, Collection<Hint> hints) {
        if (hasAudience) {
            hints.forEach(hint -> add(word(store, hint), false));
        }
    }

    public void sendRefresh(StoreId store) {
        if (hasAudience) {
            add(store.isDefault() ? REFRESH : word(store, Hint.anywhere(ALL_QUEUES)), true);
        }
    }

    private static String word(StoreId store, Hint hint) {
        String queue = URLEncoder.encode(QueueKeys.inMessage(store, hint.queue()), UTF_8);
        return queue + ',' + hint.kind() + ',' + hint.value();
    }

    private void add(String word, boolean refreshes) {
        synchronized (words) {
            String fitting =
                    length + word.length() < LONGEST_MESSAGE + (refreshes ? ROOM_FOR_REFRESHES : 0) ? word : POLL;
            length += words.add(fitting) ? fitting.length() + 1 : 0;
            if (!sending) {
                executor.execute(this::sendAll);
                sending = true;
            }
        }
    }

    private void sendAll() {
        try {
            for (String message; (message = takeMessage()) != null; ) {
                signal.send(message);
                time.linger(BETWEEN_MESSAGES);
            }
        } catch (RuntimeException | Error e) {
            synchronized (words) {
                sending = false;
            }
            LOG.log(DEBUG, "The wake signal failed; other nodes will poll", e);
        }
    }

    private @Nullable String takeMessage() {
        synchronized (words) {
            sending = !words.isEmpty();
            String message = sending ? node + ' ' + String.join(" ", words) : null;
            words.clear();
            length = 0;
            return message;
        }
    }

    private void receive(String message) {
        List<String> received = List.of(message.split(" ", -1));
        if (received.get(0).equals(node)) {
            return;
        }
        var hints = new ArrayList<Hint>();
        for (String word : received.subList(1, received.size())) {
            if (word.equals(REFRESH)) {
                receiver.refresh().accept(StoreId.DEFAULT);
            } else if (!readHint(word, hints)) {
                receiver.poll().run();
            }
        }
        var byStore = new LinkedHashMap<StoreId, List<Hint>>();
        for (Hint hint : hints) {
            QueueKeys.StoreQueue named = QueueKeys.parse(hint.queue());
            if (named.queue().equals(ALL_QUEUES)) {
                receiver.refresh().accept(named.store());
            } else {
                byStore.computeIfAbsent(named.store(), unused -> new ArrayList<>())
                        .add(new Hint(named.queue(), hint.kind(), hint.value()));
            }
        }
        byStore.forEach(receiver.hinted());
    }

    /** False for a word that is no hint, or one of a later release. */
    private static boolean readHint(String word, List<Hint> hints) {
        String[] fields = word.split(",", -1);
        try {
            return fields.length == 3
                    && Long.parseLong(fields[2]) >= 0
                    && hints.add(new Hint(
                            URLDecoder.decode(fields[0], UTF_8),
                            Hint.Kind.valueOf(fields[1]),
                            Long.parseLong(fields[2])));
        } catch (IllegalArgumentException e) {
            return false;
        }
    }
}
