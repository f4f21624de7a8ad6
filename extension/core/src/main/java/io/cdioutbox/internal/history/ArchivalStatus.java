package io.cdioutbox.internal.history;

import java.time.Duration;
import java.time.Instant;

/**
 * The state of archival in the whole cluster.
 *
 * @param lastSuccess by the outbox's clock; before the first success, the time when archival was switched on
 * @param interval the time from one run to the next
 */
public record ArchivalStatus(Instant lastSuccess, Duration interval) {}
