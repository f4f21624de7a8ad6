package io.cdioutbox.internal.jdbc.sql;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.charset.StandardCharsets;
import java.util.Random;
import org.junit.jupiter.api.Test;

class StoredTextTest {
    private static final String ALPHABET = "a0F \0\u001b\ud83d\ude00\u00e9";

    @Test
    void givesBackAnyTextThroughWhatEveryDatabaseKeeps() {
        var random = new Random(1);
        for (int i = 0; i < 50_000; i++) {
            var text = new StringBuilder();
            random.ints(random.nextInt(8), 0, ALPHABET.length()).forEach(at -> text.append(ALPHABET.charAt(at)));

            String stored = StoredText.encode(text.toString());

            assertThat(stored).isNotEmpty().doesNotContain("\0").doesNotEndWith(" ");
            String throughUtf8 = new String(stored.getBytes(StandardCharsets.UTF_8), StandardCharsets.UTF_8);
            assertThat(StoredText.decode(throughUtf8)).isEqualTo(text.toString());
        }
    }

    @Test
    void storesOrdinaryJsonAsItIs() {
        String json = "{\"name\": \"Zo\u00eb \ud83d\ude00\", \"nul\": \"\\u0000\"}";

        assertThat(StoredText.encode(json)).isSameAs(json);
    }

    @Test
    void readsAnEscapeWithoutDigitsAsItIs() {
        assertThat(StoredText.decode("a\u001bxyz\u001b0041\u001b00")).isEqualTo("a\u001bxyzA\u001b00");
    }
}
