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
    private final DashboardFixture dashboard = new DashboardFixture();

    @BeforeEach
    void empty() {
        dashboard.reset(DashboardFixture.DEFAULTS);
    }

    @Test
    void showsABlockedLaneWithItsErrorAndTheCountBehindIt() {
        dashboard.blockLane("á &+%");

        assertThat(dashboard.items("blocked-lanes")).singleElement().satisfies(lane -> assertThat(lane)
                .containsEntry("key", "á &+%")
                .containsEntry("behind", 2L)
                .containsEntry("exception", IllegalStateException.class.getName())
                .containsEntry("message", "Gateway down")
                .doesNotContainKey("trace"));
    }

    @Test
    void groupsDeadLettersAndListsOneThatNeverHadAnAttempt() {
        dashboard.kill(2);
        dashboard.node.fire(new DashboardFixture.Charge("new", ""));
        dashboard.outbox.waiting(Filter.all()).setAside();

        assertThat(dashboard.items("dead-letters/causes"))
                .extracting(cause -> cause.get("queue"), cause -> cause.get("count"), cause -> cause.get("message"))
                .containsExactly(tuple("mail", 2L, "No such mailbox"), tuple("payments", 1L, null));
        assertThat(dashboard.items("dead-letters?reason=set-aside"))
                .extracting("key", "attempts")
                .containsExactly(tuple("new", 0));
    }

    @Test
    void findsADeliveredEventInTheHistory() {
        dashboard.node.fire(new DashboardFixture.Ping(1));
        dashboard.outbox.dispatch("pings");

        Object id = dashboard.items("history?queue=pings").get(0).get("id");

        assertThat(dashboard.body("event?id=" + id))
                .containsEntry("state", "DELIVERED")
                .containsKey("deliveredAt");
        assertThat(dashboard.post("waiting/retry?id=" + id).status()).isEqualTo(409);
    }

    @Test
    void theOverviewHasEachSubjectOfHealth() {
        assertThat((List<?>) dashboard.body("overview").get("health"))
                .extracting("subject")
                .containsExactly((Object[]) Health.Subject.values());
    }

    @Test
    void hidesPayloadsUnlessTheyAreSwitchedOn() {
        String id = dashboard.blockLane("a");
        assertThat(dashboard.body("event?id=" + id)).containsKey("trace").doesNotContainKeys("payload", "headers");

        dashboard.reset(new Options(true, false, "outbox-admin"));
        id = dashboard.blockLane("a");
        assertThat(dashboard.body("event?id=" + id).get("payload")).asString().contains("secret");
        assertThat(dashboard.get("waiting").toString()).doesNotContain("secret");
    }

    @Test
    void pagesNoRowTwiceWhileRowsComeAndGo() {
        var random = new Random(6);
        dashboard.kill(30);
        var seen = new ArrayList<>();
        for (Object cursor = ""; cursor != null; ) {
            String address = "dead-letters?size=" + (3 + random.nextInt(5)) + cursor;
            dashboard.items(address).forEach(letter -> seen.add(letter.get("id")));
            Object next = dashboard.body(address).get("next");
            cursor = next == null ? null : "&cursor=" + next;
            dashboard.post("dead-letters/discard?id=" + seen.get(random.nextInt(seen.size())));
            dashboard.kill(1);
        }
        assertThat(seen).doesNotHaveDuplicates().hasSizeGreaterThanOrEqualTo(30);
    }

    @Test
    void capsThePageSize() {
        fire(Page.MAX_SIZE + 1);

        assertThat(dashboard.items("waiting?size=99999")).hasSize(Page.MAX_SIZE);
        assertThat(dashboard.items("waiting?size=99999999999999999999999")).hasSize(Page.MAX_SIZE);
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
        assertThat(dashboard.get(address).status()).isEqualTo(400);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "?all=false", "?qeue=payments&all=true", "?queue=payments&queue=mail"})
    void discardsNothingOnAMissingOrMistypedFilter(String query) {
        dashboard.kill(1);

        assertThat(dashboard.post("dead-letters/discard" + query).status()).isEqualTo(400);
        assertThat(dashboard.background).isEmpty();
    }

    @Test
    void answersAMistypedQueueWithTheNearestName() {
        JsonResponse response = dashboard.get("waiting?queue=mial");

        assertThat(response.status()).isEqualTo(400);
        assertThat(response.toString()).contains("The nearest name is \"mail\".");
    }

    @Test
    void tellsAnUnknownIdFromAStateThatHasMovedOn() {
        String id = dashboard.blockLane("a");

        assertThat(List.of(
                        dashboard.post("dead-letters/replay?id=" + id),
                        dashboard.post("waiting/set-aside?id=" + id),
                        dashboard.post("waiting/retry?id=" + id),
                        dashboard.post("dead-letters/discard?id=" + id),
                        dashboard.post("dead-letters/discard?id=" + id),
                        dashboard.get("event?id=" + id),
                        dashboard.post("queue/pause?queue=nowhere"),
                        dashboard.get("job?id=none"),
                        dashboard.get("dead-letters/discard?all=true")))
                .extracting(JsonResponse::status)
                .containsExactly(409, 200, 409, 200, 404, 404, 404, 404, 405);
    }

    @Test
    void saysThatAnEventIsDueAlready() {
        String retry = "waiting/retry?id=" + dashboard.blockLane("a");

        assertThat(dashboard.post(retry).status()).isEqualTo(200);
        assertThat(dashboard.post(retry).body().get("error")).asString().contains("due already");
    }

    @Test
    void auditsEachChangeWithTheUsersName() {
        String id = dashboard.blockLane("a");

        List.of("waiting/retry", "waiting/set-aside", "dead-letters/replay", "dead-letters/replay")
                .forEach(path -> dashboard.post(path + "?id=" + id));
        dashboard.post("queue/pause?queue=mail");
        assertThat(dashboard.outbox.statistics().queue("mail").paused()).isTrue();
        dashboard.post("queue/resume?queue=mail");

        assertThat(dashboard.audited)
                .extracting(OperatorAction::user, OperatorAction::kind, OperatorAction::target)
                .containsExactly(
                        tuple(DashboardFixture.USER, Kind.RETRY, Map.of("id", id)),
                        tuple(DashboardFixture.USER, Kind.SET_ASIDE, Map.of("id", id)),
                        tuple(DashboardFixture.USER, Kind.REPLAY, Map.of("id", id)),
                        tuple(DashboardFixture.USER, Kind.PAUSE, Map.of("queue", "mail")),
                        tuple(DashboardFixture.USER, Kind.RESUME, Map.of("queue", "mail")));
    }

    @Test
    void logsWhoAsksForAChangeBeforeItBegins() {
        var lines = new ArrayList<String>();
        var logger = Logger.getLogger(Audit.class.getName());
        logger.setFilter(line -> lines.add(line.getMessage()));
        try {
            dashboard.post("dead-letters/discard?key=a%0Ab");
        } finally {
            logger.setFilter(null);
        }

        assertThat(dashboard.background).hasSize(1);
        assertThat(lines).containsExactly("operator asks the outbox to DISCARD {key=a?b}");
    }

    @ParameterizedTest
    @ValueSource(strings = {"waiting/retry?id=", "waiting/set-aside?id=", "queue/pause?queue=payments"})
    void aChangeRollsBackWhenItsAuditFails(String call) {
        String id = dashboard.blockLane("a");
        var before = dashboard.items("waiting");
        dashboard.node.bean(DashboardFixture.Handlers.class).auditTo(List.of());

        assertThat(dashboard.post(call.endsWith("=") ? call + id : call).status())
                .isEqualTo(500);

        assertThat(dashboard.items("waiting")).isEqualTo(before);
        assertThat(dashboard.outbox.statistics().queue("payments").paused()).isFalse();
    }

    @Test
    void aJobCommitsNoPartWithoutItsAudit() {
        fire(600);
        dashboard.node.bean(DashboardFixture.Handlers.class).auditTo(new ArrayBlockingQueue<>(1));

        Object id = dashboard.post("waiting/set-aside?all=true").body().get("id");
        dashboard.background.remove().run();

        assertThat(dashboard.body("job?id=" + id))
                .containsEntry("done", 256L)
                .hasEntrySatisfying("state", is("FAILED"));
        assertThat(dashboard.body("dead-letters/count")).containsEntry("count", 256L);
    }

    @Test
    void aChangeNeverCommitsMoreThanWasConfirmed() {
        String id = dashboard.blockLane("a");

        assertThat(dashboard.post("waiting/set-aside?at-most=0&id=" + id).status())
                .isEqualTo(409);

        assertThat(dashboard.body("dead-letters/count")).containsEntry("count", 0L);
        assertThat(dashboard.audited).isEmpty();
    }

    @Test
    void discardsOneCauseAndLeavesAnotherOfTheSameException() {
        dashboard.order(DashboardFixture.Problem.STOCK, "Ann", 100);
        dashboard.order(DashboardFixture.Problem.ADDRESS, "C-17", 1);
        dashboard.order(DashboardFixture.Problem.ADDRESS, "C-18", 1);

        var causes = dashboard.items("dead-letters/causes");
        assertThat(causes)
                .extracting("message", "count", "messagesVary")
                .containsExactly(tuple("Sold out", 100L, false), tuple("Nobody knows *** there", 2L, true));
        assertThat(dashboard.items("dead-letters/causes?size=1")).hasSize(1);
        assertThat(dashboard.body("dead-letters/causes?size=1")).containsEntry("total", 2);

        dashboard.post("dead-letters/discard?cause=" + causes.get(1).get("cause"));
        dashboard.background.remove().run();
        assertThat(dashboard.items("dead-letters/causes")).containsExactly(causes.get(0));
    }

    @Test
    void masksAnEventsValuesInItsErrorUnlessPayloadsAreShown() {
        dashboard.order(DashboardFixture.Problem.ADDRESS, "Ann Lee", 1);
        String detail = "event?id=" + dashboard.items("dead-letters").get(0).get("id");

        for (String address : List.of("dead-letters", "dead-letters/causes", detail)) {
            assertThat(dashboard.body(address).toString())
                    .contains("Nobody knows *** there")
                    .doesNotContain("Ann");
        }

        dashboard.reset(new Options(true, false, "outbox-admin"));
        dashboard.order(DashboardFixture.Problem.ADDRESS, "Ann Lee", 1);
        assertThat(dashboard.items("dead-letters")).extracting("message").containsExactly("Nobody knows Ann Lee there");
    }

    @Test
    void showsAHoldUntilItIsEnded() {
        dashboard.order(DashboardFixture.Problem.LIMIT, "Ann", 1);
        assertThat(dashboard.body("overview").get("queues")).asString().contains("heldUntil");

        dashboard.post("queue/resume?queue=orders");

        assertThat(dashboard.body("overview").get("queues")).asString().doesNotContain("heldUntil");
    }

    @Test
    void changesManyInTheBackgroundOneJobAtATime() {
        fire(600);

        JsonResponse accepted = dashboard.post("waiting/set-aside?queue=mail");
        String job = "job?id=" + accepted.body().get("id");
        assertThat(accepted.status()).isEqualTo(202);
        assertThat(dashboard.body(job)).containsEntry("done", 0L).containsEntry("total", 600L);
        assertThat(dashboard.body("overview")).containsKey("job");
        assertThat(dashboard.post("waiting/retry?all=true").status()).isEqualTo(409);

        dashboard.background.remove().run();
        assertThat(dashboard.body(job)).containsEntry("done", 600L).hasEntrySatisfying("state", is("DONE"));
        assertThat(dashboard.body("overview")).doesNotContainKey("job");
        assertThat(dashboard.audited).extracting(OperatorAction::count).containsExactly(256L, 256L, 88L);
    }

    @Test
    void aJobThatIsStoppedChangesNoMore() {
        fire(3);
        Object id = dashboard.post("waiting/set-aside?all=true").body().get("id");

        dashboard.post("job/stop?id=" + id);
        dashboard.background.remove().run();

        assertThat(dashboard.body("job?id=" + id)).hasEntrySatisfying("state", is("STOPPED"));
        assertThat(dashboard.body("waiting/count")).containsEntry("count", 3L);
    }

    @Test
    void discardsNothingIfMoreMatchThanWereConfirmed() {
        dashboard.kill(3);

        assertThat(dashboard.post("dead-letters/discard?all=true&at-most=2").status())
                .isEqualTo(409);
        assertThat(dashboard.background).isEmpty();
    }

    @Test
    void discardsNothingIfMoreHaveDiedWhileTheJobWaitedForAThread() {
        dashboard.kill(2);
        Object id =
                dashboard.post("dead-letters/discard?all=true&at-most=2").body().get("id");

        dashboard.kill(1);
        dashboard.background.remove().run();

        assertThat(dashboard.body("job?id=" + id)).hasEntrySatisfying("state", is("FAILED"));
        assertThat(dashboard.body("dead-letters/count")).containsEntry("count", 3L);
    }

    @Test
    void changesNothingWhenReadOnly() {
        dashboard.reset(new Options(false, true, "outbox-admin"));
        String id = dashboard.blockLane("a");

        assertThat(dashboard.post("waiting/set-aside?id=" + id).status()).isEqualTo(403);
        assertThat(dashboard.post("queue/pause?queue=mail").status()).isEqualTo(403);
        assertThat(dashboard.body("overview")).containsEntry("readOnly", true);
        assertThat(dashboard.body("waiting/count")).containsEntry("count", 3L);
    }

    private void fire(int count) {
        dashboard.node.fire(
                IntStream.range(0, count).mapToObj(DashboardFixture.Mail::new).toArray());
    }

    private static Consumer<Object> is(String name) {
        return value -> assertThat(value).hasToString(name);
    }
}
