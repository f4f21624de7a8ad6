package io.cdioutbox.internal.jdbc;

import static io.cdioutbox.internal.jdbc.Rows.FAILURE;
import static io.cdioutbox.internal.jdbc.Rows.HANDLER;
import static io.cdioutbox.internal.jdbc.Rows.HOSTILE;
import static io.cdioutbox.internal.jdbc.Rows.NOW;
import static io.cdioutbox.internal.jdbc.Rows.QUEUE;
import static io.cdioutbox.internal.jdbc.Rows.allPages;
import static io.cdioutbox.internal.jdbc.Rows.delayed;
import static io.cdioutbox.internal.jdbc.Rows.many;
import static io.cdioutbox.internal.jdbc.Rows.row;
import static io.cdioutbox.internal.store.Lanes.FIFO;
import static io.cdioutbox.internal.store.Lanes.UNORDERED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.tuple;

import io.cdioutbox.DeadLetter;
import io.cdioutbox.DeadLetter.Reason;
import io.cdioutbox.Failure;
import io.cdioutbox.Filter;
import io.cdioutbox.Outbox;
import io.cdioutbox.Page;
import io.cdioutbox.Statistics;
import io.cdioutbox.WaitingEvent;
import io.cdioutbox.WaitingEvent.State;
import io.cdioutbox.internal.store.Body;
import io.cdioutbox.internal.store.Row;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

abstract class ListingContract {
    private final Node node;

    ListingContract(Node node) {
        this.node = node;
    }

    @Test
    void reportsEachEventsStateAlikeInListsFiltersAndStatistics() {
        node.fire(row(1, "RETRYING"), row(2, "dead"));
        node.store.postpone(node.ordered().get(0), FAILURE, NOW + 7);
        node.store.deadLetter(node.ordered().get(1), FAILURE, Reason.HANDLER_FAILED);
        node.fire(delayed(FIFO, "DELAYED", NOW + 9), row(1, "READY"));
        node.fire(row(QUEUE, "gone", UNORDERED, NOW - 60_000, new Body(null, "ORPHANED")));
        node.database.pause(QUEUE);

        for (State state : State.values()) {
            assertThat(node.waiting(Filter.all().state(state)).list())
                    .extracting(WaitingEvent::state, event -> event.event().payload())
                    .containsExactly(tuple(state, state.name()));
        }
        assertThat(node.waiting(Filter.all()).list())
                .extracting(WaitingEvent::dueAt)
                .containsExactlyInAnyOrder(null, null, Instant.ofEpochMilli(NOW + 7), Instant.ofEpochMilli(NOW + 9));
        assertThat(node.database.statistics(Set.of("idle"), Set.of(HANDLER)))
                .containsExactly(
                        new Statistics.Queue("idle", 0, 0, 0, 0, 0, 0, Duration.ZERO, false, null, 0),
                        new Statistics.Queue(QUEUE, 4, 1, 1, 1, 1, 1, Duration.ofMinutes(1), true, null, 0));
    }

    @Test
    void reportsAHoldUntilItIsOverAndAPauseAsNoHold() {
        node.store.hold("held", NOW + 9);
        node.store.hold("over", NOW);
        node.store.hold("paused", NOW + 9);
        node.database.pause("paused");

        assertThat(node.database.statistics(Set.of("over"), Set.of()))
                .extracting(Statistics.Queue::name, Statistics.Queue::paused, Statistics.Queue::heldUntil)
                .containsExactly(
                        tuple("held", false, Instant.ofEpochMilli(NOW + 9)),
                        tuple("over", false, null),
                        tuple("paused", true, null));
    }

    @Test
    void filtersByKeyExactly() {
        List<String> keys = List.of("a", "A", "a ", "\u00e1", "", " ", HOSTILE, "k".repeat(10_240), "k".repeat(10_241));
        node.fire(many(keys.size(), i -> row(QUEUE, HANDLER, 5, NOW, new Body(keys.get(i), ""))));
        node.fire(row(5, "no key"));

        for (String key : keys) {
            assertThat(node.waiting(Filter.all().key(key)).list())
                    .extracting(event -> event.event().key())
                    .containsExactly(key);
        }
    }

    @Test
    void filtersByEveryOtherCondition() {
        node.fire(row(FIFO, "failed"), row("other", "h", FIFO, NOW + 1, new Body(null, "")));
        Row failed = node.ordered().get(0);
        node.store.postpone(failed, FAILURE, NOW);
        Instant justAfter = Instant.ofEpochMilli(NOW).plusNanos(1);
        Filter all = Filter.all();
        List<Filter> matchingOne = List.of(
                all.id(failed.envelope().deliveryId()),
                all.queue("other"),
                all.handler("h").firedSince(Instant.MIN).firedBefore(Instant.MAX),
                all.firedSince(justAfter),
                all.firedBefore(justAfter),
                all.exception(IOException.class));

        assertThat(matchingOne).allMatch(filter -> node.waiting(filter).count() == 1);
        assertThat(node.waiting(all.queue(HOSTILE).id(HOSTILE)).count()).isZero();
        node.waiting(all).setAside();
        assertThat(matchingOne).allMatch(filter -> node.dead(filter).count() == 1);
        assertThat(node.dead(all.reason(Reason.SET_ASIDE)).count()).isEqualTo(2);
        assertThat(node.dead(all.reason(Reason.UNKNOWN_TYPE)).count()).isZero();
    }

    @Test
    void filtersByTheEndOfAnIdAndByNamesWithoutTheirPackages() {
        var wrapped =
                new Failure("shop.Declined", "shop.Declined: a.Quoted: b\nCaused by: a.Middle\nCaused by: a.Root: c\n");
        node.fire(row(QUEUE, "shop.Cards#charge(Paid)", FIFO, NOW, new Body(null, "")));
        node.fire(row(QUEUE, "shop.GiftCards#charge(Paid)", 7, NOW, new Body(null, "")));
        Row failed = node.ordered().get(0);
        node.store.postpone(failed, wrapped, NOW);
        String id = failed.envelope().deliveryId();
        Filter all = Filter.all();
        List<Filter> matchingOne = List.of(
                all.idEndingWith(id.substring(28)),
                all.shortHandler("Cards#charge(Paid)"),
                all.failedWith("Declined"),
                all.failedWith("shop.Declined"),
                all.failedWith("a.Middle"),
                all.failedWith("a.Root"));
        List<Filter> matchingNone = List.of(
                all.idEndingWith(id.substring(27, 35)),
                all.idEndingWith("_"),
                all.shortHandler("Cards#charge"),
                all.shortHandler(HOSTILE),
                all.failedWith("declined"),
                all.failedWith("Decl"),
                all.failedWith("a.Roo"),
                all.failedWith("a.Quoted"),
                all.failedWith("a.Root: c"));

        assertThat(matchingOne).allMatch(filter -> node.waiting(filter).count() == 1);
        assertThat(matchingNone).allMatch(filter -> node.waiting(filter).count() == 0);
        node.waiting(all).setAside();
        assertThat(matchingOne).allMatch(filter -> node.dead(filter).count() == 1);
    }

    @Test
    void namesTheHeadOfEachEventsLane() {
        node.fire(row(1, "head"), row(1, "second"), row(1, "third"), row(2, "alone"));
        node.fire(row(UNORDERED, "free"), row(UNORDERED, "free too"), delayed(1, "delayed", NOW + 9));
        node.fire(row("other", HANDLER, 1, NOW, new Body(null, "elsewhere")));
        Row head = node.ordered().get(0);
        node.store.postpone(head, FAILURE, NOW + 7);

        assertThat(node.waiting(Filter.all()).positions().list())
                .hasSize(8)
                .filteredOn(position -> position.head() != null)
                .extracting("event.event.payload", "head.event.id", "head.state")
                .containsExactlyInAnyOrder(
                        tuple("second", head.envelope().deliveryId(), State.RETRYING),
                        tuple("third", head.envelope().deliveryId(), State.RETRYING));
    }

    @Test
    void pagesInEachOrder() {
        node.fire(many(9, i -> row(QUEUE, HANDLER, i, NOW + i / 3, new Body(null, "" + i))));
        node.store.postpone(node.ordered().get(4), FAILURE, NOW);
        Outbox.Waiting waiting = node.waiting(Filter.all());

        List<WaitingEvent> oldest = allPages(waiting, Page.Sort.OLDEST, 2, () -> {});
        List<WaitingEvent> newest = allPages(waiting, Page.Sort.NEWEST, 2, () -> {});
        List<WaitingEvent> worst = allPages(waiting, Page.Sort.MOST_ATTEMPTS, 1, () -> {});

        assertThat(oldest).hasSize(9).doesNotHaveDuplicates();
        assertThat(oldest.stream().map(event -> event.event().firedAt()).toList())
                .isSorted();
        assertThat(newest).isEqualTo(many(9, i -> oldest.get(8 - i)));
        assertThat(worst).containsExactlyInAnyOrderElementsOf(oldest);
        assertThat(worst.get(0).event().payload()).isEqualTo("4");
    }

    @Test
    void listsEachRowOnceWhileRowsGetNewIds() {
        node.fire(many(12, i -> row(UNORDERED, "" + i)));

        List<WaitingEvent> listed = allPages(node.waiting(Filter.all()), Page.Sort.OLDEST, 5, () -> {
            node.unordered().forEach(row -> node.store.postpone(row, FAILURE, NOW));
            node.store.promote(QUEUE, NOW, 100);
        });

        assertThat(listed)
                .extracting(event -> event.event().payload())
                .containsExactlyInAnyOrderElementsOf(many(12, i -> "" + i));
    }

    @Test
    void capsAPageInRowsAndInCharacters() {
        node.fire(many(Page.MAX_SIZE + 1, i -> row(FIFO, "")));
        node.fire(many(3, i -> row("large", HANDLER, FIFO, NOW, new Body(null, "x".repeat(6 << 20)))));

        Page<WaitingEvent> full = node.waiting(Filter.all().queue(QUEUE)).page(Page.Sort.OLDEST, 99_999, null);
        Outbox.Waiting large = node.waiting(Filter.all().queue("large"));
        Page<WaitingEvent> cut = large.page(Page.Sort.OLDEST, 10, null);

        assertThat(full.items().size()).isEqualTo(Page.MAX_SIZE);
        assertThat(full.next()).isNotNull();
        assertThat(cut.items().size()).isEqualTo(2);
        assertThat(large.page(Page.Sort.OLDEST, 10, cut.next()).items().size()).isEqualTo(1);
    }

    @Test
    void listsAllThatMatch() {
        node.fire(many(Page.MAX_SIZE + 1, i -> row(QUEUE, HANDLER, FIFO, NOW + i, new Body(null, "" + i))));

        assertThat(node.waiting(Filter.all()).list())
                .extracting(event -> event.event().payload())
                .isEqualTo(many(Page.MAX_SIZE + 1, i -> "" + i));
    }

    @Test
    void reportsCausesApartByTheirMessagesButNotByIdsOrNumbers() {
        die(List.of(
                "Order 7 of 12.50 failed",
                "Order 0198c0de-7a11-7bad-beef-deadbeefcafe of -3 failed",
                "Order A7 of 1,000.00 failed",
                "Order not of age failed",
                "Order not of age failed",
                "Call failed\nCaused by: S3Down",
                "Call failed\nCaused by: Ec2Down",
                "Invalid:\n\tname",
                "Invalid:\n\taddress"));

        List<DeadLetter.Cause> causes = node.dead(Filter.all()).causes();

        assertThat(causes).extracting(DeadLetter.Cause::count).containsExactly(3L, 2L, 1L, 1L, 1L, 1L);
        assertThat(causes).filteredOn(DeadLetter.Cause::messagesVary).containsExactly(causes.get(0));
        assertThat(causes).allSatisfy(cause -> assertThat(
                        node.dead(Filter.all().cause(cause.id())).list())
                .hasSize((int) cause.count())
                .anyMatch(letter -> letter.event().id().equals(cause.exampleId())
                        && letter.lastFailure().equals(cause.example())));
    }

    @Test
    void listsEveryCause() {
        die(many(101, i -> "x".repeat(i)));

        assertThat(node.dead(Filter.all()).causes()).hasSize(101);
    }

    @Test
    void aCauseSelectsItsOwnLettersAndNoOthers() {
        int each = 1001;
        node.fire(many(2 * each, i -> row(QUEUE, HANDLER, FIFO, NOW + i, new Body(null, ""))));
        node.waiting(Filter.all()).setAside();
        node.sql("""
                UPDATE outbox_dead_letter SET reason = 'HANDLER_FAILED', last_exception = 'Refused',
                    last_trace = CASE WHEN fired_at % 2 = 0 THEN 'even' ELSE 'odd' END""");
        List<DeadLetter.Cause> causes = node.dead(Filter.all()).causes();
        Outbox.DeadLetters first = node.dead(Filter.all().cause(causes.get(0).id()));
        List<DeadLetter> expected = node.dead(Filter.all()).stream()
                .filter(letter -> letter.lastFailure().equals(causes.get(0).example()))
                .toList();

        assertThat(first.count()).isEqualTo(each);
        assertThat(first.list()).isEqualTo(expected);
        assertThat(first.page(Page.Sort.NEWEST, 1, null).items()).containsExactly(expected.get(each - 1));
        assertThat(first.page(Page.Sort.MOST_ATTEMPTS, 1, null).items()).containsExactly(expected.get(0));
        assertThat(first.discard()).isEqualTo(each);
        assertThat(first.replay()).isZero();
        assertThat(node.dead(Filter.all()).causes()).containsExactly(causes.get(1));
    }

    private void die(List<String> messages) {
        node.fire(many(messages.size(), i -> row(FIFO, "")));
        List<Row> rows = node.ordered();
        for (int i = 0; i < rows.size(); i++) {
            String trace = "Refused: " + messages.get(i) + "\n\tat Mail." + "m".repeat(i) + "(Mail.java)\n";
            node.store.deadLetter(rows.get(i), new Failure("Refused", trace), Reason.HANDLER_FAILED);
        }
    }

    @Test
    void refusesWhatCannotApply() {
        node.fire(row(FIFO, "a"), row(FIFO, "b"));
        Outbox.Waiting waiting = node.waiting(Filter.all());
        String cursor = waiting.page(Page.Sort.OLDEST, 1, null).next();

        for (String damaged : List.of("", "%", "AAAA", cursor.substring(0, cursor.length() - 4), "X" + cursor)) {
            assertThatIllegalArgumentException().isThrownBy(() -> waiting.page(Page.Sort.OLDEST, 1, damaged));
        }
        assertThatIllegalArgumentException().isThrownBy(() -> waiting.page(Page.Sort.NEWEST, 1, cursor));
        assertThatIllegalArgumentException().isThrownBy(() -> waiting.page(Page.Sort.OLDEST, 0, null));
        assertThatIllegalArgumentException()
                .isThrownBy(() -> node.waiting(Filter.all().reason(Reason.SET_ASIDE)));
        assertThatIllegalArgumentException()
                .isThrownBy(() -> node.waiting(Filter.all().cause("any")));
        assertThatIllegalArgumentException()
                .isThrownBy(() -> node.history(Filter.all().cause("any")));
        assertThatIllegalArgumentException()
                .isThrownBy(() -> node.dead(Filter.all().state(State.READY)));
    }
}
