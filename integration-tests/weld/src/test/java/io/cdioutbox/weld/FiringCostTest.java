package io.cdioutbox.weld;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The events of a transaction share statements. */
class FiringCostTest extends OnPostgres {

    @ParameterizedTest
    @CsvSource({"1, 1", "100, 2"})
    void plainEventsCostNoWriteButTheirInserts(int events, int statements) {
        start(manual(Steps.class));
        outbox.statistics();
        database.execute("CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql AS"
                + " 'BEGIN INSERT INTO journal (entry) VALUES (NULL); RETURN NULL; END'");
        for (String table : new String[] {"outbox_delivery", "outbox_event_id"}) {
            database.execute("CREATE TRIGGER noting AFTER INSERT OR UPDATE ON " + table + " EXECUTE FUNCTION note()");
        }

        node.transaction(() -> IntStream.range(0, events).forEach(n -> node.fire(new Step("k", "" + n))));

        assertThat(query("SELECT position FROM journal")).hasSize(statements);
    }
}
