package io.cdioutbox.dashboard;

import static org.assertj.core.api.Assertions.assertThat;

import io.cdioutbox.StoredEvent;
import jakarta.json.bind.Jsonb;
import jakarta.json.bind.JsonbBuilder;
import java.time.Instant;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PayloadMaskTest {
    @AutoClose
    private static final Jsonb JSONB = JsonbBuilder.create();

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {"card":"4111-1111"}            | card must match, but is 4111-1111  | card must match, but is ***
            {"a":[{"total":12.50}]}         | Paid[total=12.50] or 12.5, not 112 | Paid[total=***] or ***, not 112
            {"name":"Zo\\u00eb \\"Z\\""}    | no ZOË "Z" here                    | no *** here
            {"grade":"a"}                   | grade a is bad                     | grade *** is bad
            {"pin":1234}                    | pin_1234x                          | pin_***x
            {"name":"東京"}                 | 都市東京は不明                     | 都市***は不明
            {"note":"leave it at the door"} | too long: leave it at the          | too long: ***
            {"note":"leave it at the door"} | too long: leave i...               | too long: ***...
            {"due":{"ann@x.org":true}}      | due of ann@x.org                   | due of ***
            {"account":"the-key","b":""}    | the-key of acme is closed          | the-key of *** is closed
            {"order":"the-key"}             | line 1 is wrong                    | line 1 is wrong
            <name>Ann</name>                | Ann is unknown                     | *** is unknown
            """)
    void hidesTheValuesAndKeepsTheRest(String payload, String message, String masked) {
        assertThat(mask("Refused: " + message, payload)).isEqualTo("Refused: " + masked);
    }

    @Test
    void leavesFramesAndClassNamesAlone() {
        String trace = "com.shop.Refused: %s\n\tat com.shop.Mail.send(Mail.java:42)\nCaused by: com.shop.Down: %s\n";

        assertThat(mask(trace.formatted("shop", 42), "[\"shop\",42]")).isEqualTo(trace.formatted("***", "***"));
    }

    @Test
    void hidesAnyQuotedText() {
        var random = new Random(23);
        String alphabet = "aZ09 \n\"\\.-İß東";
        for (int i = 0; i < 500; i++) {
            var value = new StringBuilder("x");
            random.ints(random.nextInt(30), 0, alphabet.length()).forEach(at -> value.append(alphabet.charAt(at)));
            String text = value.append('y').toString();

            assertThat(mask("Refused: <" + text + ">", JSONB.toJson(Map.of("text", text))))
                    .as(text)
                    .isEqualTo("Refused: <***>");
        }
    }

    private static String mask(String trace, String payload) {
        var event = new StoredEvent(
                "id",
                "q",
                "h",
                "t",
                1,
                "the-key",
                Instant.EPOCH,
                Map.of("tenant", "acme", "outbox-crossings", "1"),
                payload);
        return PayloadMask.apply(trace, event, JSONB);
    }
}
