package com.example.shop;

import static org.assertj.core.api.Assertions.assertThat;

import io.cdioutbox.Durable;
import io.cdioutbox.OrderingKey;
import io.cdioutbox.Outbox;
import io.cdioutbox.testing.OutboxKit;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Inject;
import jakarta.transaction.Transactional;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The manual's example of debouncing. */
class DebouncingTest {
    @RegisterExtension
    OutboxKit kit = OutboxKit.of(Catalog.class);

    @Inject
    Catalog catalog;

    public record Reindex(@OrderingKey String sku) {}

    @ApplicationScoped
    static class Catalog {
        @Inject
        Outbox outbox;

        @Transactional
        void changed(String sku) {
            outbox.event(new Reindex(sku))
                    .delay(Duration.ofSeconds(10))
                    .replacing(sku)
                    .fire();
        }

        @Durable
        void reindex(@Observes Reindex product) {}
    }

    @Test
    void aBurstOfChangesIsIndexedOnceAfterTheLast() {
        for (int change = 0; change < 3; change++) {
            catalog.changed("tea");
            kit.advance(Duration.ofSeconds(9));
            assertThat(kit.deliver()).isZero();
        }

        kit.advance(Duration.ofSeconds(1));

        assertThat(kit.deliver()).isEqualTo(1);
        assertThat(kit.replaced(Reindex.class)).hasSize(2);
        kit.assertAllDelivered();
    }
}
