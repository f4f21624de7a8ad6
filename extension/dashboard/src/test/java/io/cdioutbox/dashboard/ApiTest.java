package io.cdioutbox.dashboard;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.cdioutbox.Filter;
import io.cdioutbox.Health;
import io.cdioutbox.Page;
import io.cdioutbox.dashboard.OperatorAction.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.function.Consumer;
import java.util.logging.Logger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class ApiTest {
    @AutoClose
    private final Desk desk = new Desk();

    @BeforeEach
    void empty() {
        desk.reset(new Options(false, false));
    }

    @Test
    void showsABlockedLaneWithItsErrorAndTheCountBehindIt() {
        desk.blockLane("á &+%");

        assertThat(desk.items("blocked-lanes")).singleElement().satisfies(lane -> assertThat(lane)
                .containsEntry("key", "á &+%")
                .containsEntry("behind", 2L)
                .containsEntry("exception", IllegalStateException.class.getName())
                .containsEntry("message", "Gateway down")
                .doesNotContainKey("trace"));
    }

    @Test
    void groupsDeadLettersAndListsOneThatNeverHadAnAttempt() {
        desk.kill(2);
        desk.node.fire(new Desk.Charge("new", ""));
        desk.outbox.waiting(Filter.all()).setAside();

        assertThat(desk.items("dead-letters/causes"))
                .extracting(cause -> cause.get("queue"), cause -> cause.get("count"), cause -> cause.get("message"))
                .containsExactly(tuple("mail", 2L, "No such mailbox"), tuple("payments", 1L, null));
        assertThat(desk.items("dead-letters?reason=set-aside"))
                .extracting("key", "attempts")
                .containsExactly(tuple("new", 0));
    }

    @Test
    void findsADeliveredEventInTheHistory() {
        desk.node.fire(new Desk.Ping(1));
        desk.outbox.dispatch("pings");

        Object id = desk.items("history?queue=pings").get(0).get("id");

        assertThat(desk.body("event?id=" + id))
                .containsEntry("state", "DELIVERED")
                .containsKey("deliveredAt");
        assertThat(desk.post("waiting/retry?id=" + id).status()).isEqualTo(409);
    }

    @Test
    void theOverviewHasEachSubjectOfHealth() {
        assertThat((List<?>) desk.body("overview").get("health"))
                .extracting("subject")
                .containsExactly((Object[]) Health.Subject.values());
    }

    @Test
    void hidesPayloadsUnlessTheyAreSwitchedOn() {
        String id = desk.blockLane("a");
        assertThat(desk.body("event?id=" + id)).containsKey("trace").doesNotContainKeys("payload", "headers");

        desk.reset(new Options(true, false));
        id = desk.blockLane("a");
        assertThat(desk.body("event?id=" + id).get("payload")).asString().contains("secret");
        assertThat(desk.get("waiting").toString()).doesNotContain("secret");
    }

    @Test
    void pagesNoRowTwiceWhileRowsComeAndGo() {
        var random = new Random(6);
        desk.kill(30);
        var seen = new ArrayList<>();
        for (Object cursor = ""; cursor != null; ) {
            String address = "dead-letters?size=" + (3 + random.nextInt(5)) + cursor;
            desk.items(address).forEach(letter -> seen.add(letter.get("id")));
            Object next = desk.body(address).get("next");
            cursor = next == null ? null : "&cursor=" + next;
            desk.post("dead-letters/discard?id=" + seen.get(random.nextInt(seen.size())));
            desk.kill(1);
        }
        assertThat(seen).doesNotHaveDuplicates().hasSizeGreaterThanOrEqualTo(30);
    }

    @Test
    void capsThePageSize() {
        fire(Page.MAX_SIZE + 1);

        assertThat(desk.items("waiting?size=99999")).hasSize(Page.MAX_SIZE);
        assertThat(desk.items("waiting?size=99999999999999999999999")).hasSize(Page.MAX_SIZE);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "waiting?cursor=damaged",
                "waiting?size=0",
                "waiting?size=-1",
                "waiting?sort=sideways",
                "waiting?since=yesterday",
                "waiting?reason=SET_ASIDE",
                "dead-letters?state=READY",
                "waiting?key=%zz",
                "event"
            })
    void refusesABadRequest(String address) {
        assertThat(desk.get(address).status()).isEqualTo(400);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "?all=false", "?qeue=payments&all=true", "?queue=payments&queue=mail"})
    void discardsNothingOnAMissingOrMistypedFilter(String query) {
        desk.kill(1);

        assertThat(desk.post("dead-letters/discard" + query).status()).isEqualTo(400);
        assertThat(desk.background).isEmpty();
    }

    @Test
    void tellsAnUnknownIdFromAStateThatHasMovedOn() {
        String id = desk.blockLane("a");

        assertThat(List.of(
                        desk.post("dead-letters/replay?id=" + id),
                        desk.post("waiting/set-aside?id=" + id),
                        desk.post("waiting/retry?id=" + id),
                        desk.post("dead-letters/discard?id=" + id),
                        desk.post("dead-letters/discard?id=" + id),
                        desk.get("event?id=" + id),
                        desk.post("queue/pause?queue=nowhere"),
                        desk.get("job?id=none"),
                        desk.get("dead-letters/discard?all=true")))
                .extracting(Reply::status)
                .containsExactly(409, 200, 409, 200, 404, 404, 404, 404, 405);
    }

    @Test
    void saysThatAnEventIsDueAlready() {
        String retry = "waiting/retry?id=" + desk.blockLane("a");

        assertThat(desk.post(retry).status()).isEqualTo(200);
        assertThat(desk.post(retry).body().get("error")).asString().contains("due already");
    }

    @Test
    void auditsEachChangeWithTheUsersName() {
        String id = desk.blockLane("a");

        List.of("waiting/retry", "waiting/set-aside", "dead-letters/replay", "dead-letters/replay")
                .forEach(path -> desk.post(path + "?id=" + id));
        desk.post("queue/pause?queue=mail");
        assertThat(desk.outbox.statistics().queue("mail").paused()).isTrue();
        desk.post("queue/resume?queue=mail");

        assertThat(desk.audited)
                .extracting(OperatorAction::user, OperatorAction::kind, OperatorAction::target)
                .containsExactly(
                        tuple(Desk.USER, Kind.RETRY, Map.of("id", id)),
                        tuple(Desk.USER, Kind.SET_ASIDE, Map.of("id", id)),
                        tuple(Desk.USER, Kind.REPLAY, Map.of("id", id)),
                        tuple(Desk.USER, Kind.PAUSE, Map.of("queue", "mail")),
                        tuple(Desk.USER, Kind.RESUME, Map.of("queue", "mail")));
    }

    @Test
    void logsWhoAsksForAChangeBeforeItBegins() {
        var lines = new ArrayList<String>();
        var logger = Logger.getLogger(Audit.class.getName());
        logger.setFilter(line -> lines.add(line.getMessage()));
        try {
            desk.post("dead-letters/discard?key=a%0Ab");
        } finally {
            logger.setFilter(null);
        }

        assertThat(desk.background).hasSize(1);
        assertThat(lines).containsExactly("operator asks the outbox to DISCARD {key=a?b}");
    }

    @ParameterizedTest
    @ValueSource(strings = {"waiting/retry?id=", "waiting/set-aside?id=", "queue/pause?queue=payments"})
    void aChangeRollsBackWhenItsAuditFails(String call) {
        String id = desk.blockLane("a");
        var before = desk.items("waiting");
        desk.node.bean(Desk.Handlers.class).auditTo(List.of());

        assertThat(desk.post(call.endsWith("=") ? call + id : call).status()).isEqualTo(500);

        assertThat(desk.items("waiting")).isEqualTo(before);
        assertThat(desk.outbox.statistics().queue("payments").paused()).isFalse();
    }

    @Test
    void aJobCommitsNoPartWithoutItsAudit() {
        fire(600);
        desk.node.bean(Desk.Handlers.class).auditTo(new ArrayBlockingQueue<>(1));

        Object id = desk.post("waiting/set-aside?all=true").body().get("id");
        desk.background.remove().run();

        assertThat(desk.body("job?id=" + id)).containsEntry("done", 256L).hasEntrySatisfying("state", is("FAILED"));
        assertThat(desk.body("dead-letters/count")).containsEntry("count", 256L);
    }

    @Test
    void aChangeNeverCommitsMoreThanWasConfirmed() {
        String id = desk.blockLane("a");

        assertThat(desk.post("waiting/set-aside?at-most=0&id=" + id).status()).isEqualTo(409);

        assertThat(desk.body("dead-letters/count")).containsEntry("count", 0L);
        assertThat(desk.audited).isEmpty();
    }

    @Test
    void discardsOneCauseAndLeavesAnotherOfTheSameException() {
        desk.order(Desk.Problem.STOCK, "Ann", 100);
        desk.order(Desk.Problem.ADDRESS, "C-17", 1);
        desk.order(Desk.Problem.ADDRESS, "C-18", 1);

        var causes = desk.items("dead-letters/causes");
        assertThat(causes)
                .extracting("message", "count", "messagesVary")
                .containsExactly(tuple("Sold out", 100L, false), tuple("Nobody knows *** there", 2L, true));
        assertThat(desk.items("dead-letters/causes?size=1")).hasSize(1);
        assertThat(desk.body("dead-letters/causes?size=1")).containsEntry("total", 2);

        desk.post("dead-letters/discard?cause=" + causes.get(1).get("cause"));
        desk.background.remove().run();
        assertThat(desk.items("dead-letters/causes")).containsExactly(causes.get(0));
    }

    @Test
    void masksAnEventsValuesInItsErrorUnlessPayloadsAreShown() {
        desk.order(Desk.Problem.ADDRESS, "Ann Lee", 1);
        String detail = "event?id=" + desk.items("dead-letters").get(0).get("id");

        for (String address : List.of("dead-letters", "dead-letters/causes", detail)) {
            assertThat(desk.body(address).toString())
                    .contains("Nobody knows *** there")
                    .doesNotContain("Ann");
        }

        desk.reset(new Options(true, false));
        desk.order(Desk.Problem.ADDRESS, "Ann Lee", 1);
        assertThat(desk.items("dead-letters")).extracting("message").containsExactly("Nobody knows Ann Lee there");
    }

    @Test
    void showsAHoldUntilItIsEnded() {
        desk.order(Desk.Problem.LIMIT, "Ann", 1);
        assertThat(desk.body("overview").get("queues")).asString().contains("heldUntil");

        desk.post("queue/resume?queue=orders");

        assertThat(desk.body("overview").get("queues")).asString().doesNotContain("heldUntil");
    }

    @Test
    void changesManyInTheBackgroundOneJobAtATime() {
        fire(600);

        Reply accepted = desk.post("waiting/set-aside?queue=mail");
        String job = "job?id=" + accepted.body().get("id");
        assertThat(accepted.status()).isEqualTo(202);
        assertThat(desk.body(job)).containsEntry("done", 0L).containsEntry("total", 600L);
        assertThat(desk.body("overview")).containsKey("job");
        assertThat(desk.post("waiting/retry?all=true").status()).isEqualTo(409);

        desk.background.remove().run();
        assertThat(desk.body(job)).containsEntry("done", 600L).hasEntrySatisfying("state", is("DONE"));
        assertThat(desk.body("overview")).doesNotContainKey("job");
        assertThat(desk.audited).extracting(OperatorAction::count).containsExactly(256L, 256L, 88L);
    }

    @Test
    void aJobThatIsStoppedChangesNoMore() {
        fire(3);
        Object id = desk.post("waiting/set-aside?all=true").body().get("id");

        desk.post("job/stop?id=" + id);
        desk.background.remove().run();

        assertThat(desk.body("job?id=" + id)).hasEntrySatisfying("state", is("STOPPED"));
        assertThat(desk.body("waiting/count")).containsEntry("count", 3L);
    }

    @Test
    void discardsNothingIfMoreMatchThanWereConfirmed() {
        desk.kill(3);

        assertThat(desk.post("dead-letters/discard?all=true&at-most=2").status())
                .isEqualTo(409);
        assertThat(desk.background).isEmpty();
    }

    @Test
    void discardsNothingIfMoreHaveDiedWhileTheJobWaitedForAThread() {
        desk.kill(2);
        Object id = desk.post("dead-letters/discard?all=true&at-most=2").body().get("id");

        desk.kill(1);
        desk.background.remove().run();

        assertThat(desk.body("job?id=" + id)).hasEntrySatisfying("state", is("FAILED"));
        assertThat(desk.body("dead-letters/count")).containsEntry("count", 3L);
    }

    @Test
    void changesNothingWhenReadOnly() {
        desk.reset(new Options(false, true));
        String id = desk.blockLane("a");

        assertThat(desk.post("waiting/set-aside?id=" + id).status()).isEqualTo(403);
        assertThat(desk.post("queue/pause?queue=mail").status()).isEqualTo(403);
        assertThat(desk.body("overview")).containsEntry("readOnly", true);
        assertThat(desk.body("waiting/count")).containsEntry("count", 3L);
    }

    private void fire(int count) {
        desk.node.fire(IntStream.range(0, count).mapToObj(Desk.Mail::new).toArray());
    }

    private static Consumer<Object> is(String name) {
        return value -> assertThat(value).hasToString(name);
    }
}
