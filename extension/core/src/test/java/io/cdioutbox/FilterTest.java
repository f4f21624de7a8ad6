package io.cdioutbox;

import static io.cdioutbox.Filter.Condition.FIRED_BEFORE;
import static io.cdioutbox.Filter.Condition.FIRED_SINCE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatNullPointerException;

import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;
import org.junit.jupiter.api.Test;

class FilterTest {
    private static final Instant EARLY = Instant.ofEpochSecond(1);
    private static final Instant LATE = Instant.ofEpochSecond(2);

    @Test
    void saysWhichValueIsNull() {
        assertThatNullPointerException()
                .isThrownBy(() -> Filter.all().key(null))
                .withMessageContaining("key is null");
        assertThatNullPointerException()
                .isThrownBy(() -> Filter.all().header("a", null))
                .withMessageContaining("header a is null");
    }

    @Test
    void ofTwoBoundsTheNarrowerHoldsInEitherOrder() {
        Filter all = Filter.all();

        assertThat(List.of(
                        all.firedBefore(EARLY).firedBefore(LATE),
                        all.firedBefore(LATE).firedBefore(EARLY)))
                .extracting(Filter::conditions)
                .containsOnly(Map.of(FIRED_BEFORE, EARLY));
        assertThat(List.of(
                        all.firedSince(EARLY).firedSince(LATE),
                        all.firedSince(LATE).firedSince(EARLY)))
                .extracting(Filter::conditions)
                .containsOnly(Map.of(FIRED_SINCE, LATE));
    }

    @Test
    void takesSeveralHeadersAndTextsButNoContradictionAndNoEmptyText() {
        Filter filter = Filter.all()
                .header("a", "1")
                .header("b", "2")
                .payloadContaining("x")
                .payloadContaining("y");

        assertThat(filter.conditions().values()).containsOnly(Map.of("a", "1", "b", "2"), Set.of("x", "y"));
        assertThatIllegalArgumentException()
                .isThrownBy(() -> filter.header("a", "2"))
                .withMessageContaining("header a");
        assertThatIllegalArgumentException().isThrownBy(() -> filter.payloadContaining(""));
    }

    @Test
    void takesAValueTwiceAndRefusesASecondOne() {
        List<BiFunction<Filter, String, Filter>> conditions =
                List.of(Filter::id, Filter::queue, Filter::handler, Filter::key, Filter::exception, Filter::cause);

        for (var condition : conditions) {
            Filter first = condition.apply(Filter.all(), "a");
            assertThat(condition.apply(first, "a").conditions()).isEqualTo(first.conditions());
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> condition.apply(first, "b"))
                    .withMessageContaining("\"a\" and \"b\"");
        }
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Filter.all().state(WaitingEvent.State.READY).state(WaitingEvent.State.DELAYED));
    }
}
