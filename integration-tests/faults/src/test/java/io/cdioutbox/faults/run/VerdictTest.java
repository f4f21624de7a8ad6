package io.cdioutbox.faults.run;

import static org.assertj.core.api.Assertions.assertThat;

import io.cdioutbox.faults.run.Books.Firing;
import io.cdioutbox.faults.run.Books.Write;
import io.cdioutbox.faults.run.Verdict.Breach;
import io.cdioutbox.faults.run.Verdict.Kind;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class VerdictTest {
    private static final long ORIGIN = 7;
    private static final int SIZE = 20;

    private Firing firing;
    private final List<Write> writes = new ArrayList<>();

    @Test
    void findsAnEventThatWasLost() {
        deliverAll(Route.UNORDERED_CALL);
        Write lost = writes.remove(3);
        assertThat(verdict().breaches()).containsExactly(new Breach(Kind.LOST, lost));
    }

    @Test
    void findsASecondWrite() {
        deliverAll(Route.UNORDERED);
        writes.add(writes.get(3));
        assertThat(verdict().breaches()).containsExactly(new Breach(Kind.WRITTEN_TWICE, writes.get(3)));
    }

    @Test
    void allowsALateRepeatOutsideTransactions() {
        deliverAll(Route.KEYED_CALL);
        writes.add(writes.get(0));
        assertThat(verdict()).isEqualTo(new Verdict(SIZE, SIZE, 1, List.of()));
    }

    @Test
    void findsAnEventOfARollback() {
        deliverAll(Route.UNORDERED);
        var ghost = new Write(Route.UNORDERED, firing.stream(), 3, ORIGIN + 1);
        writes.add(ghost);
        assertThat(verdict().breaches()).containsExactly(new Breach(Kind.NEVER_COMMITTED, ghost));
    }

    @Test
    void findsAQueueOutOfOrder() {
        deliverAll(Route.QUEUED);
        Collections.swap(writes, 3, 4);
        assertThat(verdict().breaches()).containsExactly(new Breach(Kind.OUT_OF_ORDER, writes.get(4)));
    }

    @Test
    void findsAKeyOutOfOrderAndLetsOtherKeysPass() {
        deliverAll(Route.KEYED_CALL);
        Write overtaken = writes.remove(0);
        writes.add(overtaken);
        Collections.swap(writes, 5, 6);
        assertThat(verdict().breaches()).containsExactly(new Breach(Kind.OUT_OF_ORDER, overtaken));
    }

    @Test
    void allowsOnlyACallOutsideTransactionsForAnEventThatAFailoverUndid() {
        deliverAll(Route.UNORDERED_CALL);
        assertThat(Verdict.of(List.of(), writes, List.of(firing), List.of()).breaches())
                .isEmpty();

        writes.clear();
        deliverAll(Route.UNORDERED);
        assertThat(Verdict.of(List.of(), writes, List.of(firing), List.of()).breaches())
                .hasSize(SIZE);
    }

    @Test
    void wantsAWriteThatAFailoverUndidMadeAgainAtAnyTime() {
        deliverAll(Route.QUEUED);
        Write undone = writes.remove(3);
        assertThat(Verdict.of(List.of(firing), writes, List.of(), List.of(undone))
                        .breaches())
                .containsExactly(new Breach(Kind.LOST, undone));

        writes.add(undone);
        assertThat(Verdict.of(List.of(firing), writes, List.of(), List.of(undone))
                        .breaches())
                .isEmpty();
    }

    private void deliverAll(Route route) {
        int stream = IntStream.iterate(0, i -> i + 1)
                .filter(i -> Books.routeOf(i) == route)
                .findFirst()
                .orElseThrow();
        firing = new Firing(stream, 0, SIZE, ORIGIN);
        IntStream.range(0, SIZE).forEach(position -> writes.add(new Write(route, stream, position, ORIGIN)));
    }

    private Verdict verdict() {
        return Verdict.of(List.of(firing), writes, List.of(), List.of());
    }
}
