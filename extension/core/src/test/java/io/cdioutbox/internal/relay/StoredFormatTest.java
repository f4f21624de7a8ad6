package io.cdioutbox.internal.relay;

import static org.assertj.core.api.Assertions.assertThat;

import io.cdioutbox.Ordering;
import io.cdioutbox.StoreId;
import io.cdioutbox.internal.handler.Handler;
import io.cdioutbox.internal.handler.Pacing;
import io.cdioutbox.internal.handler.RetryPolicy;
import io.cdioutbox.internal.jdbc.FoundTables;
import io.cdioutbox.internal.jdbc.table.EventIdTable;
import io.cdioutbox.internal.jdbc.table.NameTable;
import io.cdioutbox.internal.relay.cluster.NodeAdvertisement;
import io.cdioutbox.internal.relay.cluster.QueueKeys;
import io.cdioutbox.internal.relay.cluster.Wakeups;
import io.cdioutbox.internal.relay.delivery.Forwarder;
import io.cdioutbox.internal.relay.delivery.NodeCrashed;
import io.cdioutbox.internal.store.Arrivals;
import io.cdioutbox.internal.store.Body;
import io.cdioutbox.internal.store.DatabaseTime;
import io.cdioutbox.internal.store.Envelope;
import io.cdioutbox.internal.store.GivenKey;
import io.cdioutbox.internal.store.Headers;
import io.cdioutbox.internal.store.Hint;
import io.cdioutbox.internal.store.Lanes;
import io.cdioutbox.internal.store.Row;
import io.cdioutbox.internal.store.Shards;
import io.cdioutbox.internal.store.Time;
import io.cdioutbox.internal.store.name.Names;
import io.cdioutbox.spi.WakeSignal;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Other releases read these values from the database, so none of them may change. */
class StoredFormatTest {
    @Test
    void theMarkOfAGivenKeyIsNoHeader() {
        String trace = GivenKey.mark("a=1", true);

        assertThat(trace).isEqualTo("a=1&given-key");
        assertThat(Headers.read(trace)).containsOnlyKeys("a");
    }

    @Test
    void theMarkOfATenant() {
        assertThat(FoundTables.markOf("acme")).isEqualTo(5178348785209668052L);
    }

    @Test
    void aKeysLaneIsTheTopOfItsSha256() {
        assertThat(Lanes.ofKey("order-1")).isEqualTo(7702185287076596587L);
        assertThat(Lanes.ofKey(null)).isEqualTo(1);
    }

    @Test
    void keysThatDifferInAnyWayHaveLanesOfTheirOwn() {
        assertThat(Stream.of("a", "A", "a ", "á", "", "null", null, "\ud800", "\ud801", "?")
                        .map(Lanes::ofKey))
                .doesNotHaveDuplicates()
                .allMatch(Lanes::isOrdered);
    }

    @Test
    void anAdvertisementIsReadAsWrittenAndUnknownLinesAreSkipped() {
        var advertisement = new NodeAdvertisement(
                true,
                Set.of(new NodeAdvertisement.DeclaredHandler(Set.of("a#b(C)"), "my queue", Ordering.FIFO)),
                Set.of("my queue"),
                Map.of("my queue", new Shards(255), NodeAdvertisement.EXCLUSIVE_TASKS, new Shards(1)),
                Map.of("my queue", new NodeAdvertisement.Need("d", 3)));
        String text = """
                schema 2
                worker
                handler my+queue FIFO a%23b%28C%29
                serve my+queue
                claim  1
                claim my+queue ff
                need my+queue d 3""";

        assertThat(advertisement.write()).isEqualTo(text);
        assertThat(NodeAdvertisement.read(text + "\nlater release")).isEqualTo(advertisement);
    }

    @Test
    void aLeaseWithNoSchemaIsOfTheFirstRelease() {
        assertThat(NodeAdvertisement.read("worker").schema()).isOne();
    }

    @Test
    void aNameIsAHashWithALineForEachCopyAndAMarkThatIsNoHeader() {
        assertThat(NameTable.hashes(List.of("a"), "1"))
                .containsExactly("dbcc58d67f16250c48531c1f2b26cf1dd57a851d69cd98fce5eed83d68298015");
        Row earlier = row("id", "!0a.6&traceparent=1");
        var database =
                new SimulatedDatabase(StoreId.DEFAULT, () -> 0, new Guarantees(), SimulatedDatabase.Sabotage.NONE);
        var stored = new SimulatedNames(database);
        stored.copies.put("0a", "a%23b my+queue -1 12 later 7 5");

        assertThat(new Names(stored).acknowledge(List.of(earlier), rows -> false, row -> {}))
                .isTrue();

        assertThat(stored.copies).containsExactly(Map.entry("0a", "a%23b my+queue -1 12 later 7 6"));
        assertThat(Headers.read(earlier.envelope().trace())).containsOnlyKeys("traceparent");
    }

    @Test
    void aRateIsAHandlerAndTheLastAndHighestNeedSoThatTheFirstReleaseLeavesItsQueue() {
        var advertisement = new NodeAdvertisement(
                        true, Set.of(), Set.of("q"), Map.of(), Map.of("q", new NodeAdvertisement.Need("d", 3)))
                .withRates(Set.of("q"));
        String text = """
                schema 2
                worker
                serve q
                need q d 3
                handler q NONE %1Frate+q
                need q %1Frate+q 4611686018427387903""";

        assertThat(advertisement.write()).isEqualTo(text);
        assertThat(NodeAdvertisement.read(text)).isEqualTo(advertisement);
    }

    @Test
    void anOrderingOfALaterReleaseIsRead() {
        assertThat(NodeAdvertisement.read("handler q BY_PRIORITY a").has("a")).isTrue();
    }

    @Test
    void headersAreASortedQueryString() {
        var headers = Map.of("tenant", "a&b=c", "locale", "de é");

        assertThat(Headers.write(headers)).isEqualTo("locale=de+%C3%A9&tenant=a%26b%3Dc");
        assertThat(Headers.read(Headers.write(headers), "")).isEqualTo(headers);
    }

    @Test
    void headersThatOnlyInformFollowAnEmptyHeader() {
        String context = Headers.write(Map.of("tenant", "a"), Map.of("id", "&&"));

        assertThat(context).isEqualTo("tenant=a&&id=%26%26");
        assertThat(Headers.read(context)).isEqualTo(Map.of("tenant", "a", "id", "&&"));
        assertThat(Headers.mayShareBatch(context, "tenant=a")).isTrue();
        assertThat(Headers.mayShareBatch("", "&&id=1")).isTrue();
        assertThat(Headers.mayShareBatch(context, "tenant=b&&id=%26%26")).isFalse();
        assertThat(Headers.mayShareBatch(context, "tenant=a&user=b")).isFalse();
    }

    @Test
    void aLeaseNamesTheQueuesOfEachStore() {
        assertThat(QueueKeys.inLease(StoreId.DEFAULT, "mail")).isEqualTo("mail");
        assertThat(QueueKeys.inLease(StoreId.named("billing"), "mail")).isEqualTo("\u001fsbilling\u001fmail");
        assertThat(QueueKeys.inLease(StoreId.ofTenant("acme"), "mail")).isEqualTo("\u001ft\u001fmail");
    }

    @Test
    void aWakeUpMessageNamesTheStoreOfEachHint() {
        var messages = new ArrayList<String>();
        var received = new ArrayList<String>();
        var signal = new WakeSignal() {
            private Consumer<String> listener = message -> {};

            @Override
            public void send(String message) {
                messages.add(message);
                listener.accept(message);
            }

            @Override
            public Subscription listen(Consumer<String> other) {
                listener = other;
                return () -> {};
            }
        };
        var receiver = new Wakeups.Receiver(
                (store, hints) -> received.add(store + " " + hints.get(0).queue()),
                () -> received.add("poll"),
                store -> received.add(store + " changed"));
        Time time = new DatabaseTime(null);
        new Wakeups("b", signal, Runnable::run, time, receiver).connect(false, true);
        var tasks = new ArrayList<Runnable>();
        var sender = new Wakeups("a", signal, tasks::add, time, receiver);
        sender.connect(true, false);
        List<Hint> hints = List.of(new Hint("mail", Hint.Kind.LANE, 7));

        sender.send(StoreId.DEFAULT, hints);
        sender.send(StoreId.named("billing"), hints);
        sender.send(StoreId.ofTenant("a\u001fb"), hints);
        sender.sendRefresh(StoreId.ofTenant("acme"));
        tasks.forEach(Runnable::run);

        assertThat(messages)
                .containsExactly(
                        "a mail,LANE,7 %1Fsbilling%1Fmail,LANE,7 %1Fta%1Fb%1Fmail,LANE,7 %1Ftacme%1F,ANYWHERE,0");
        assertThat(received)
                .containsExactlyInAnyOrder(
                        "store default mail", "store billing mail", "tenant a\u001fb mail", "tenant acme changed");
    }

    @Test
    void aReceiptIsTheDeliveryIdWithTheCrossingsSoFarAndAHeaderCountsThem() {
        var arrived = new ArrayList<Arrivals.Arrival>();
        var target = new Arrivals() {
            @Override
            public Set<Hint> receive(List<Arrival> arrivals, Runnable beforeCommit) {
                arrived.addAll(arrivals);
                return Set.of();
            }

            @Override
            public void release(List<String> receipts) {}
        };
        var retry = new RetryPolicy(1, 1, Duration.ZERO, Duration.ZERO);
        var handler = new Handler(
                "h",
                Set.of("h"),
                "q",
                Ordering.FIFO,
                true,
                false,
                1,
                1,
                1,
                retry,
                Duration.ZERO,
                Pacing.NONE,
                (rows, caller) -> {});

        Forwarder.inPlaceOf(
                        handler,
                        new Forwarder.Target(StoreId.DEFAULT, () -> target, hints -> {}),
                        new DatabaseTime(null))
                .invoker()
                .invoke(List.of(row("a", "traceparent=1"), row("b", "outbox-crossings=1")), Runnable::run);

        assertThat(arrived).extracting(Arrivals.Arrival::receipt).containsExactly("a/0", "b/1");
        assertThat(arrived)
                .extracting(arrival -> arrival.row().envelope().trace())
                .containsExactly("outbox-crossings=1&traceparent=1", "outbox-crossings=2");
        assertThat(EventIdTable.hashOfReceipt("a/0"))
                .asHexString()
                .isEqualToIgnoringCase("c832c83b196785e68b0b06529550e2c9308e7cf318263bdd73e478a5eec756f9");
    }

    private static Row row(String deliveryId, String trace) {
        var envelope = new Envelope(deliveryId, "q", "h", Lanes.FIFO, "type", 1, 0, null, "", trace);
        return new Row(1, 0, 0, 0, null, null, envelope, 2, new Body(null, "{}"));
    }

    @Test
    void aCrashIsStoredUnderAFixedName() {
        assertThat(new NodeCrashed().asStored().exception()).isEqualTo("io.cdioutbox.internal.relay.NodeCrashed");
    }
}
