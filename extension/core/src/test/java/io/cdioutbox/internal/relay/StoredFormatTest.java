package io.cdioutbox.internal.relay;

import static org.assertj.core.api.Assertions.assertThat;

import io.cdioutbox.Ordering;
import io.cdioutbox.internal.relay.cluster.NodeAdvertisement;
import io.cdioutbox.internal.relay.delivery.NodeCrashed;
import io.cdioutbox.internal.store.Headers;
import io.cdioutbox.internal.store.Lanes;
import io.cdioutbox.internal.store.Shards;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Other releases read these values from the database, so none of them may change. */
class StoredFormatTest {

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
    void aCrashIsStoredUnderAFixedName() {
        assertThat(new NodeCrashed().asStored().exception()).isEqualTo("io.cdioutbox.internal.relay.NodeCrashed");
    }
}
