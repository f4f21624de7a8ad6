package io.cdioutbox.internal.relay;

import io.cdioutbox.internal.store.RowStore;
import java.time.Duration;
import java.util.Optional;

/**
 * What a store's polls show of its database.
 *
 * @param summary what the last successful poll found
 * @param failure what the last poll threw, if it failed
 * @param unanswered for how long a poll has been waiting for the database, or zero
 */
public record PollStatus(Optional<RowStore.Summary> summary, Optional<Throwable> failure, Duration unanswered) {}
