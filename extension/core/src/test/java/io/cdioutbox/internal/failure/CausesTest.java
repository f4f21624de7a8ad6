package io.cdioutbox.internal.failure;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CausesTest {

    @ParameterizedTest
    @ValueSource(strings = {"", "x"})
    void cutsNoCharacterInTwo(String shift) {
        var thrown = new IllegalStateException(shift + "\ud83d\ude00".repeat(1000));

        assertThat(UTF_8.newEncoder().canEncode(Causes.describe(thrown).trace()))
                .isTrue();
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 2000})
    void keepsEveryCauseOfADeepChain(int padding) {
        Throwable thrown = new ArithmeticException("the root");
        for (int i = 0; i < 20; i++) {
            thrown = new IllegalStateException("wrapper " + i + "x".repeat(padding), thrown);
        }

        assertThat(Causes.describe(thrown).trace())
                .hasSizeLessThanOrEqualTo(8000)
                .contains("wrapper 19", "wrapper 0", "ArithmeticException: the root");
    }

    @Test
    void describesAnExceptionWhoseMethodsThrow() {
        var thrown = new IllegalStateException("odd") {
            @Override
            public synchronized Throwable getCause() {
                throw new UnsupportedOperationException();
            }

            @Override
            public StackTraceElement[] getStackTrace() {
                throw new UnsupportedOperationException();
            }
        };

        assertThat(Causes.describe(thrown).trace()).contains("odd");
    }
}
