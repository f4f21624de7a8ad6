package io.cdioutbox.internal.handler;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PacingTest {
    @ParameterizedTest
    @CsvSource({
        "10/s, 100000000",
        "' 10 / S ', 100000000",
        "3/second, 333333334",
        "30/min, 2000000000",
        "1/H, 3600000000000",
        "1000000/s, 1000",
        "None, 0"
    })
    void aRateIsReadAsPeopleTypeItAndNeverRoundedUp(String rate, long nanos) {
        assertThat(Pacing.intervalOf(rate)).hasNanos(nanos);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {" ", "10", "/s", "0/s", "-1/s", "0.5/s", "10/ms", "10/d", "1000001/s", "99999999999999999999/s"})
    void anythingElseIsRefusedWithTheRemedy(String rate) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Pacing.intervalOf(rate))
                .withMessageContainingAll('"' + rate + '"', "such as 10/s");
    }
}
