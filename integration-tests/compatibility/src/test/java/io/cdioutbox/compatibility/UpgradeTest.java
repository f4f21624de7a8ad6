package io.cdioutbox.compatibility;

import static io.cdioutbox.compatibility.Shop.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.cdioutbox.DeadLetter;
import io.cdioutbox.DeadLettered;
import io.cdioutbox.Failure;
import io.cdioutbox.Filter;
import io.cdioutbox.Outbox;
import io.cdioutbox.PermanentFailure;
import io.cdioutbox.WaitingEvent;
import io.cdioutbox.WaitingEvent.State;
import io.cdioutbox.databases.TestDatabase;
import io.cdioutbox.testing.OutboxNode;
import jakarta.json.JsonObject;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** This build takes over a database and an archive that a release wrote, from a node of that release which dies. */
class UpgradeTest {
    private static final String RELEASES = "io.cdioutbox.compatibility.Release#all";
    private static final String NODE_CRASHED = "io.cdioutbox.internal.relay.NodeCrashed";
    private static final List<Sample> SAMPLES = Sample.all();

    private final Shop shop = new Shop();

    @TempDir
    Path archive;

    private TestDatabase database;
    private OutboxNode node;
    private Outbox outbox;

    @ParameterizedTest
    @MethodSource(RELEASES)
    void onPostgres(Release release) throws Exception {
        upgrade(release, Make.POSTGRESQL);
    }

    @ParameterizedTest
    @MethodSource(RELEASES)
    @Tag("services")
    void onMySql(Release release) throws Exception {
        upgrade(release, Make.MYSQL);
    }

    @ParameterizedTest
    @MethodSource(RELEASES)
    void onMariaDb(Release release) throws Exception {
        upgrade(release, Make.MARIADB);
    }

    @ParameterizedTest
    @MethodSource(RELEASES)
    void onH2(Release release) throws Exception {
        upgrade(release, Make.H2);
    }

    @ParameterizedTest
    @MethodSource(RELEASES)
    void onSqlite(Release release) throws Exception {
        upgrade(release, Make.SQLITE);
    }

    private void upgrade(Release release, Make make) throws Exception {
        for (var file : filesIn(release.archive())) {
            Files.copy(file, archive.resolve(file.getFileName()));
        }
        try (var databases = make.start()) {
            database = databases.create();
            Dump.restore(release, make, database);
            var oldNode = database.column("SELECT node FROM outbox_lease").get(0);
            var ids = database.column(
                    "SELECT delivery_id FROM outbox_delivery UNION SELECT delivery_id FROM outbox_dead_letter");
            // Leases go by the database's own clock, which cannot be set.
            expireAt(oldNode, Long.MAX_VALUE / 2);
            try (var started = OutboxNode.start(shop.on(database, archive, Shop.Accounts.class))) {
                node = started;
                outbox = node.outbox();

                everythingIsListed();
                anEventIdIsStillADuplicate();
                aLiveLeaseKeepsItsWork(oldNode);
                expireAt(oldNode, 0);
                whatWasReadyArrives();
                aPauseLastsUntilItIsEnded();
                aNewEventWaitsBehindTheOldOnesOfItsKey();
                delaysAndBackoffsEnd();
                deadLettersAreReplayed();
                assertThat(shop.calls())
                        .extracting(call -> call.delivery().id())
                        .containsOnlyOnceElementsOf(ids);
                assertThat(shop.calls())
                        .allMatch(call -> call.delivery().headers().equals(Shop.HEADERS));
                historyJoinsTheArchive(release);
                aCrashIsRecordedUnderTheSameName();
            }
        }
    }

    private void everythingIsListed() {
        assertThat(waiting("ready")).hasSameSizeAs(SAMPLES).allMatch(event -> event.state() == State.READY);
        assertThat(waiting("delayed"))
                .hasSameSizeAs(SAMPLES)
                .extracting(WaitingEvent::state, WaitingEvent::dueAt)
                .containsOnly(tuple(State.DELAYED, Shop.FROZEN_AT.plus(Duration.ofHours(1))));
        assertThat(waiting("retrying")).hasSameSizeAs(SAMPLES).allSatisfy(event -> {
            assertThat(event.state()).isEqualTo(State.RETRYING);
            assertThat(event.lastFailure().trace()).contains("5 € short", "Gateway.charge");
        });
        assertThat(outbox.waiting(Filter.all().key(Shop.KEY)).blockedLanes().count())
                .isOne();
        assertThat(outbox.deadLetters(Filter.all()).list())
                .hasSameSizeAs(SAMPLES)
                .extracting(DeadLetter::reason, DeadLetter::deadAt, letter -> letter.lastFailure()
                        .exception())
                .containsOnly(
                        tuple(DeadLetter.Reason.HANDLER_FAILED, Shop.FROZEN_AT, PermanentFailure.class.getName()));
        assertThat(outbox.history(Filter.all()).list())
                .allMatch(delivered -> delivered.deliveredAt().equals(Shop.FROZEN_AT))
                .extracting(delivered -> delivered.event().payload())
                .containsExactlyInAnyOrderElementsOf(waiting("ready").stream()
                        .map(ready -> ready.event().payload())
                        .toList());
        assertThat(crashFailure().exception()).isEqualTo(NODE_CRASHED);
    }

    private void anEventIdIsStillADuplicate() {
        assertThat(node.inTransaction(
                        () -> outbox.event(new Shop.Paid("payment-1")).fire()))
                .isFalse();
    }

    private void aLiveLeaseKeepsItsWork(String oldNode) {
        outbox.dispatch("ready");

        assertThat(shop.calls()).isEmpty();
        assertThat(outbox.statistics().nodes())
                .filteredOn(member -> member.id().equals(oldNode))
                .singleElement()
                .satisfies(member -> assertThat(member.shares()).containsEntry("ready", 1.0));
    }

    private void whatWasReadyArrives() {
        awaitDelivered("ready", "own-events", "accounts");

        assertThat(shop.events("ready")).isEqualTo(SAMPLES);
        assertThat(shop.calls("ready"))
                .allMatch(call -> call.delivery().firedAt().equals(Shop.OCCURRED_AT));
        assertThat(shop.events("accounts"))
                .containsExactly(new Shop.SignedUp("ada", null), new Shop.Invited("bob", "secret"));
        assertThat(shop.events("own-events"))
                .endsWith(Shop.ACTION)
                .filteredOn(DeadLettered.class::isInstance)
                .extracting(event -> ((DeadLettered) event).id())
                .containsExactlyInAnyOrderElementsOf(database.column("SELECT delivery_id FROM outbox_dead_letter"));
    }

    private void aPauseLastsUntilItIsEnded() {
        outbox.dispatch("paused");
        assertThat(shop.calls("paused")).isEmpty();
        assertThat(outbox.statistics().queue("paused").paused()).isTrue();

        outbox.resume("paused");

        awaitDelivered("paused");
        assertThat(shop.events("paused")).containsExactly(new Shop.Paid("payment-1"));
    }

    private void aNewEventWaitsBehindTheOldOnesOfItsKey() {
        node.fire(new Shop.Step(Shop.KEY, 3), new Shop.Step("another key", 0));
        outbox.dispatch("blocked", "delayed", "retrying");

        await().untilAsserted(
                        () -> assertThat(shop.events("blocked")).containsExactly(new Shop.Step("another key", 0)));
    }

    private void delaysAndBackoffsEnd() {
        assertThat(shop.calls("delayed")).isEmpty();
        assertThat(shop.calls("retrying")).isEmpty();

        shop.now = Shop.FROZEN_AT.plus(Duration.ofHours(2));

        awaitDelivered("delayed", "retrying", "blocked", "crashed");
        assertThat(shop.events("delayed")).isEqualTo(SAMPLES);
        assertThat(shop.events("retrying")).containsExactlyInAnyOrderElementsOf(SAMPLES);
        assertThat(shop.calls("retrying")).allMatch(call -> call.delivery().attempt() == 2);
        assertThat(shop.events("blocked"))
                .extracting(step -> ((Shop.Step) step).number())
                .containsExactly(0, 1, 2, 3);
    }

    private void deadLettersAreReplayed() {
        assertThat(outbox.deadLetters(Filter.all()).replay()).isEqualTo(SAMPLES.size());

        awaitDelivered("dead");
        assertThat(shop.events("dead")).isEqualTo(SAMPLES);
    }

    /** The release archived events like those that it left in its history, so the lines must be alike too. */
    private void historyJoinsTheArchive(Release release) throws IOException {
        shop.now = shop.now.plus(Shop.BEYOND_RETENTION);

        await().until(() -> outbox.history(Filter.all()).count() == 0);
        var before = linesIn(release.archive());
        var after = linesIn(archive);
        assertThat(after).startsWith(before.toArray(JsonObject[]::new));
        var added = after.subList(before.size(), after.size());
        assertThat(before).hasSameSizeAs(SAMPLES).allSatisfy(old -> assertThat(added)
                .anyMatch(line -> isAlike(old, line)));
    }

    private static boolean isAlike(JsonObject old, JsonObject line) {
        var own = List.of("id", "firedAt", "deliveredAt");
        return line.keySet().containsAll(old.keySet())
                && old.entrySet().stream()
                        .allMatch(member -> own.contains(member.getKey())
                                || member.getValue().equals(line.get(member.getKey())));
    }

    /** Nodes of both releases know a suspect by that name. */
    private void aCrashIsRecordedUnderTheSameName() {
        outbox.pause("crashed");
        node.transaction(
                () -> outbox.event(Sample.Signal.STOP).onlyFor("crashed").fire());
        database.execute("UPDATE outbox_delivery SET started_by = 'a dead node'");
        outbox.resume("crashed");

        await().until(() -> crashFailure() != null);
        assertThat(crashFailure().exception()).isEqualTo(NODE_CRASHED);
    }

    private Failure crashFailure() {
        return waiting("crashed").get(0).lastFailure();
    }

    private void expireAt(String holder, long millis) {
        database.execute("UPDATE outbox_lease SET expires_at = %d WHERE node = '%s'".formatted(millis, holder));
    }

    private List<WaitingEvent> waiting(String queue) {
        return outbox.waiting(Filter.all().queue(queue)).list();
    }

    private void awaitDelivered(String... queues) {
        for (var queue : queues) {
            await().untilAsserted(() -> assertThat(waiting(queue)).isEmpty());
        }
    }

    private static List<JsonObject> linesIn(Path directory) throws IOException {
        var lines = new ArrayList<JsonObject>();
        for (var file : filesIn(directory)) {
            Files.readAllLines(file).forEach(line -> lines.add(Dump.parse(line)));
        }
        return lines;
    }

    private static List<Path> filesIn(Path directory) throws IOException {
        try (var files = Files.list(directory)) {
            return files.filter(file -> file.toString().endsWith(".jsonl"))
                    .sorted()
                    .toList();
        }
    }
}
