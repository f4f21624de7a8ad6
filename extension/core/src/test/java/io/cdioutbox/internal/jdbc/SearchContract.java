package io.cdioutbox.internal.jdbc;

import static io.cdioutbox.internal.jdbc.Rows.HANDLER;
import static io.cdioutbox.internal.jdbc.Rows.HOSTILE;
import static io.cdioutbox.internal.jdbc.Rows.NOW;
import static io.cdioutbox.internal.jdbc.Rows.QUEUE;
import static io.cdioutbox.internal.jdbc.Rows.row;
import static io.cdioutbox.internal.store.Lanes.FIFO;
import static org.assertj.core.api.Assertions.assertThat;

import io.cdioutbox.Filter;
import io.cdioutbox.internal.jdbc.admin.Criteria;
import io.cdioutbox.internal.store.Body;
import io.cdioutbox.internal.store.Envelope;
import io.cdioutbox.internal.store.Headers;
import io.cdioutbox.internal.store.NewRow;
import jakarta.json.Json;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Filters by type, header and payload. */
abstract class SearchContract {
    /** Each is near another one, in its case, in a wildcard, or in how JSON escapes it. */
    private static final List<String> VALUES = List.of(
            "100% sure",
            "100x sure",
            "a_b",
            "axb",
            "A_B",
            "[a]_b",
            "O'Brien \"Bob\"",
            "C:\\new\\table",
            "C:\new\table",
            "C:\\\new",
            "nick",
            "\nick",
            "M\u00fcller",
            "Muller",
            "M\u00dcLLER",
            "\u5f20\u4f1f \ud83d\ude00",
            "\u5f20\u4f1f \ud83d\ude01",
            "ends here",
            "endsX",
            "42",
            "\u00142",
            "\\u00142",
            "\0\u001b0041 ? {NOW} outbox_");

    private final Node node;

    SearchContract(Node node) {
        this.node = node;
    }

    @Test
    void findsExactlyThePayloadsWhoseValuesContainAText() {
        node.fire(VALUES.stream().map(value -> row(FIFO, json(value))).toList());
        var parts = Stream.of("%", "_", "\\", "\\n", "\n", "'", "ends ", " ", "u00", "14", "\u0014", "\ud83d\ude00");

        Stream.concat(VALUES.stream(), parts)
                .forEach(text -> assertThat(found(Filter.all().payloadContaining(text)))
                        .as(json(text))
                        .containsExactlyInAnyOrderElementsOf(VALUES.stream()
                                .filter(value -> value.contains(text))
                                .map(SearchContract::json)
                                .toList()));
    }

    @Test
    void findsAMemberWithItsValueAndSeveralTextsInALargePayload() {
        String padding = "x\\n".repeat(40_000);
        String large = "{\"a\":\"" + padding + "\",\"customer\":\"42\",\"b\":\"say \\\"hi\\\"\"}";
        node.fire(row(FIFO, large), row(FIFO, "{\"customer\":\"421\"}"), row(FIFO, "{\"customer\":\"42\"}"));
        Filter customer = Filter.all().payloadContaining("\"customer\":\"42\"");

        assertThat(found(customer)).hasSize(2);
        assertThat(found(customer.payloadContaining("say \"hi\""))).containsExactly(large);
    }

    @Test
    void findsTextInWhatAnotherSerializerWrote() {
        Map<String, String> textByPayload = Map.of(
                "<user>DOMAIN\\nick</user>",
                "nick",
                "{\"gson\":\"O\\u0027Brien\"}",
                "O'Brien",
                "{\"ascii\":\"M\\u00FCller\"}",
                "M\u00fcller",
                "{\"slash\":\"a\\/b\"}",
                "a/b",
                "plain " + HOSTILE,
                HOSTILE);
        node.fire(textByPayload.keySet().stream().map(text -> row(FIFO, text)).toList());

        textByPayload.forEach((payload, text) -> {
            var criteria = new Criteria(Filter.all().payloadContaining(text), Set.of(), true);
            assertThat(node.database
                            .waiting(criteria, Set::of, (letter, context) -> {}, () -> {})
                            .list())
                    .extracting(found -> found.event().payload())
                    .containsExactly(payload);
        });
    }

    @Test
    void findsAHeaderByItsWholeNameAndValueAndATypeByItsWholeName() {
        String odd = "50%_ &=\\'\u00fc ";
        node.fire(
                event("context", "Paid", Map.of("a", "1", "user", "ann", "z", odd), Map.of()),
                event("trace", "paid", Map.of(), Map.of("user", "ann")),
                event("longer", "Paid ", Map.of("user", "anna", "superuser", "ann"), Map.of()),
                event("upper", "Paid2", Map.of("user", "Ann", "z", ""), Map.of()),
                row(FIFO, "none"));
        Filter ann = Filter.all().header("user", "ann");

        assertThat(found(ann)).containsExactlyInAnyOrder("context", "trace");
        assertThat(found(ann.header("z", odd))).containsExactly("context");
        assertThat(found(Filter.all().header("z", ""))).containsExactly("upper");
        assertThat(found(Filter.all().type("Paid"))).containsExactly("context");
    }

    @Test
    void changesAndListsUseTheSameConditions() {
        node.fire(row(FIFO, json("ann\n")), row(FIFO, json("bob\n")));
        Filter ann = Filter.all().payloadContaining("ann\n").type("OrderPlaced");

        assertThat(node.waiting(ann).setAside()).isOne();
        assertThat(node.dead(ann).replay()).isOne();
        node.database.storeWithHistory(row -> true).acknowledge(node.ordered());

        assertThat(node.history(ann).list()).hasSize(1);
        assertThat(node.database.storedNames().types()).containsExactly("OrderPlaced");
        assertThat(node.database.storedNames().handlers("other")).containsExactly(HANDLER);
    }

    private List<String> found(Filter filter) {
        return node.waiting(filter).stream()
                .map(found -> found.event().payload())
                .toList();
    }

    private static String json(String value) {
        return Json.createArrayBuilder().add(value).build().toString();
    }

    private static NewRow event(String payload, String type, Map<String, String> context, Map<String, String> trace) {
        String id = UUID.randomUUID().toString();
        var envelope = new Envelope(
                id, QUEUE, HANDLER, FIFO, type, 1, NOW, null, Headers.write(context), Headers.write(trace));
        return new NewRow(envelope, new Body(null, payload), 0);
    }
}
