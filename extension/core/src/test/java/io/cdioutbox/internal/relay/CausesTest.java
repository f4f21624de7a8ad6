package io.cdioutbox.internal.relay;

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
