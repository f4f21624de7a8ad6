package io.cdioutbox.testing;

import static org.assertj.core.api.Assertions.assertThat;

import io.cdioutbox.Durable;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Event;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Inject;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class SharedTransactionsTest {
    @RegisterExtension
    static final OutboxKit kit = OutboxKit.of(Application.of(Stock.class).setting("outbox.retry.max-attempts", "1"));

    @Inject
    Stock stock;

    public record Ordered(int id) {}

    public record Reserved(int id) {}

    @ApplicationScoped
    static class Stock {
        private final List<Object> calls = new CopyOnWriteArrayList<>();

        List<Object> calls() {
            return calls;
        }

        @Durable(eventsPerTransaction = 8)
        void reserve(@Observes Ordered order, Event<Reserved> reserved) {
            calls.add(order);
            reserved.fire(new Reserved(order.id()));
        }
    }

    @Test
    void deliveringTwiceCallsEachEventTwiceAndCommitsItOnce() {
        Object[] orders = IntStream.range(0, 40).mapToObj(Ordered::new).toArray();
        kit.fire(orders);

        assertThat(kit.deliverTwice()).isEqualTo(40);

        assertThat(orders).allMatch(order -> Collections.frequency(stock.calls(), order) == 2);
        assertThat(kit.fired(Reserved.class)).hasSize(40).doesNotHaveDuplicates();
        kit.assertAllDelivered();
    }
}
