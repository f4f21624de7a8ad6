package io.cdioutbox.internal.jdbc;

import static io.cdioutbox.internal.jdbc.Rows.FAILURE;
import static io.cdioutbox.internal.jdbc.Rows.HANDLER;
import static io.cdioutbox.internal.jdbc.Rows.NOW;
import static io.cdioutbox.internal.jdbc.Rows.QUEUE;
import static io.cdioutbox.internal.jdbc.Rows.many;
import static io.cdioutbox.internal.jdbc.Rows.row;
import static io.cdioutbox.internal.store.Lanes.UNORDERED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import io.cdioutbox.BlockedLane;
import io.cdioutbox.DeadLetter;
import io.cdioutbox.DeadLetter.Reason;
import io.cdioutbox.Failure;
import io.cdioutbox.Filter;
import io.cdioutbox.Page;
import io.cdioutbox.internal.jdbc.sql.Clause;
import io.cdioutbox.internal.store.Body;
import io.cdioutbox.internal.store.Row;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CancellationException;
import org.junit.jupiter.api.Test;

abstract class TroubleContract {
    private final Node node;

    TroubleContract(Node node) {
        this.node = node;
    }

    @Test
    void listsEachBlockedLaneWithItsHeadAndTheCountBehindIt() {
        node.fire(row(1, "head 1"), row(1, "a"), row(1, "b"), row(2, "head 2"), row(3, "flows"), row(UNORDERED, "c"));
        node.store.postpone(node.ordered().get(0), FAILURE, NOW + 7);
        node.store.postpone(node.ordered().get(3), FAILURE, NOW + 7);
        node.store.postpone(node.unordered().get(0), FAILURE, NOW + 7);

        assertThat(node.waiting(Filter.all()).blockedLanes().list())
                .extracting(
                        lane -> lane.head().event().payload(),
                        lane -> lane.head().lastFailure(),
                        BlockedLane::behind)
                .containsExactlyInAnyOrder(tuple("head 1", FAILURE, 2L), tuple("head 2", FAILURE, 0L));
        assertThat(node.waiting(Filter.all().queue("other")).blockedLanes().count())
                .isZero();
    }

    @Test
    void groupsDeadLettersByCauseAndThoseSetAsideAsOne() {
        var other = new Failure("java.lang.Error", "java.lang.Error: other");
        node.fire(many(6, i -> row(i, "")));
        List<Row> rows = node.ordered();
        rows.subList(0, 3).forEach(row -> node.store.deadLetter(row, FAILURE, Reason.HANDLER_FAILED));
        node.store.deadLetter(rows.get(3), other, Reason.HANDLER_FAILED);
        node.store.postpone(rows.get(4), FAILURE, NOW);
        node.waiting(Filter.all()).setAside();

        assertThat(node.dead(Filter.all()).causes())
                .extracting(DeadLetter.Cause::reason, DeadLetter.Cause::example, DeadLetter.Cause::count)
                .containsExactly(
                        tuple(Reason.HANDLER_FAILED, FAILURE, 3L),
                        tuple(Reason.SET_ASIDE, null, 2L),
                        tuple(Reason.HANDLER_FAILED, other, 1L));
        assertThat(node.dead(Filter.all().exception(Error.class)).causes()).hasSize(1);
    }

    @Test
    void pagesKeysWithoutPayloadsOfAnySize() {
        node.fire(
                row(QUEUE, HANDLER, 1, NOW, new Body("small", "p")),
                row(QUEUE, HANDLER, 2, NOW + 1, new Body("large", "p".repeat(Body.INLINE_SIZE))));

        assertThat(node.waiting(Filter.all())
                        .pageWithoutPayloads(Page.Sort.OLDEST, 5, null)
                        .items())
                .extracting(each -> each.event().key(), each -> each.event().payload())
                .containsExactly(tuple("small", ""), tuple("large", ""));
    }

    @Test
    void reportsTheProgressOfAChangeAndEndsItWhenThatThrows() {
        node.fire(many(Clause.MAX_LIST + 1, i -> row(i, "")));
        var counts = new ArrayList<Long>();

        node.waiting(Filter.all()).setAside(counts::add);
        assertThatThrownBy(() -> node.dead(Filter.all()).discard(count -> {
                    throw new CancellationException();
                }))
                .isInstanceOf(CancellationException.class);

        assertThat(counts).containsExactly((long) Clause.MAX_LIST, Clause.MAX_LIST + 1L);
        assertThat(node.dead(Filter.all()).count()).isOne();
    }
}
