package io.cdioutbox.faults.run;

import static io.cdioutbox.Ordering.FIFO;
import static io.cdioutbox.Ordering.NONE;
import static io.cdioutbox.Ordering.PER_KEY;

import io.cdioutbox.Batch;
import io.cdioutbox.Delivery;
import io.cdioutbox.Durable;
import io.cdioutbox.Store;
import io.cdioutbox.faults.Sql;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Event;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Inject;
import java.util.List;
import javax.sql.DataSource;

/** A handler of every kind. Each writes down what it is given. */
@ApplicationScoped
class Handlers {
    @Inject
    DataSource dataSource;

    @Inject
    @Store(BusyNode.BILLING)
    DataSource billing;

    @Inject
    Delivery delivery;

    @Inject
    @To(Route.FOLLOW_UP)
    Event<Entry> followUps;

    @Durable(queue = "unordered", ordering = NONE, eventsPerTransaction = 8)
    void unordered(@Observes @To(Route.UNORDERED) Entry entry) {
        handle(Route.UNORDERED, List.of(entry), List.of(delivery));
    }

    @Durable(queue = "keyed", ordering = PER_KEY, eventsPerTransaction = 32)
    void keyed(@Observes @To(Route.KEYED) Entry entry) {
        handle(Route.KEYED, List.of(entry), List.of(delivery));
    }

    @Durable(queue = "audit", ordering = PER_KEY)
    void audit(@Observes @To(Route.KEYED) Entry entry) {
        handle(Route.AUDIT, List.of(entry), List.of(delivery));
    }

    @Durable(queue = "queued", ordering = FIFO)
    void queued(@Observes @To(Route.QUEUED) Entry entry) {
        handle(Route.QUEUED, List.of(entry), List.of(delivery));
    }

    @Durable(queue = "unordered-batch", ordering = NONE)
    void unorderedBatch(@Observes @To(Route.UNORDERED_BATCH) Batch<Entry> batch) {
        handle(Route.UNORDERED_BATCH, batch.events(), batch.deliveries());
    }

    @Durable(queue = "keyed-batch", ordering = PER_KEY)
    void keyedBatch(@Observes @To(Route.KEYED_BATCH) Batch<Entry> batch) {
        handle(Route.KEYED_BATCH, batch.events(), batch.deliveries());
    }

    @Durable(queue = "queued-batch", ordering = FIFO)
    void queuedBatch(@Observes @To(Route.QUEUED_BATCH) Batch<Entry> batch) {
        handle(Route.QUEUED_BATCH, batch.events(), batch.deliveries());
    }

    @Durable(queue = "follow-up", ordering = PER_KEY)
    void followUp(@Observes @To(Route.FOLLOW_UP) Batch<Entry> batch) {
        handle(Route.FOLLOW_UP, batch.events(), batch.deliveries());
    }

    @Durable(queue = "unordered-call", ordering = NONE, transactional = false)
    void unorderedCall(@Observes @To(Route.UNORDERED_CALL) Entry entry) {
        handle(Route.UNORDERED_CALL, List.of(entry), List.of(delivery));
    }

    @Durable(queue = "keyed-call", ordering = PER_KEY, transactional = false)
    void keyedCall(@Observes @To(Route.KEYED_CALL) Entry entry) {
        handle(Route.KEYED_CALL, List.of(entry), List.of(delivery));
    }

    @Durable(queue = "keyed-batch-call", ordering = PER_KEY, transactional = false)
    void keyedBatchCall(@Observes @To(Route.KEYED_BATCH_CALL) Batch<Entry> batch) {
        handle(Route.KEYED_BATCH_CALL, batch.events(), batch.deliveries());
    }

    @Durable(store = BusyNode.BILLING, queue = "keyed-invoice", ordering = PER_KEY, eventsPerTransaction = 8)
    void keyedInvoice(@Observes @To(Route.KEYED_INVOICE) Entry entry) {
        handle(Route.KEYED_INVOICE, List.of(entry), List.of(delivery));
    }

    @Durable(store = BusyNode.BILLING, queue = "keyed-invoice-batch", ordering = PER_KEY)
    void keyedInvoiceBatch(@Observes @To(Route.KEYED_INVOICE_BATCH) Batch<Entry> batch) {
        handle(Route.KEYED_INVOICE_BATCH, batch.events(), batch.deliveries());
    }

    @Durable(store = BusyNode.BILLING, queue = "queued-invoice-batch", ordering = FIFO)
    void queuedInvoiceBatch(@Observes @To(Route.QUEUED_INVOICE_BATCH) Batch<Entry> batch) {
        handle(Route.QUEUED_INVOICE_BATCH, batch.events(), batch.deliveries());
    }

    @Durable(store = BusyNode.BILLING, queue = "unordered-invoice-batch", ordering = NONE)
    void unorderedInvoiceBatch(@Observes @To(Route.UNORDERED_INVOICE_BATCH) Batch<Entry> batch) {
        handle(Route.UNORDERED_INVOICE_BATCH, batch.events(), batch.deliveries());
    }

    /** A transactional handler fails after its work, which must be undone; any other before, which must be made up. */
    private void handle(Route route, List<Entry> entries, List<Delivery> deliveries) {
        if (route.transactional) {
            new Ambush(ProcessHandle.current().pid(), Ambush.Place.HANDLER).pass();
        }
        boolean fails = false;
        for (int i = 0; i < entries.size(); i++) {
            fails |= route.fails(entries.get(i), deliveries.get(i).attempt());
        }
        if (route.transactional || !fails) {
            new Books(Sql.on(route.crosses() ? billing : dataSource)).write(route, entries);
            entries.stream().filter(route::followsUp).forEach(followUps::fire);
        }
        if (fails) {
            throw new IllegalStateException("A planned failure");
        }
    }
}
