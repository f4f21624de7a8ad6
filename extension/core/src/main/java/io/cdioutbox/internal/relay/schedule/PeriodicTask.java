package io.cdioutbox.internal.relay.schedule;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Work that the scheduler repeats. One run never overlaps the next.
 *
 * @param description as {@link Task#description}
 * @param exclusive whether only one node of the cluster at a time runs it
 */
public record PeriodicTask(@Nullable String description, Duration interval, boolean exclusive, Runnable work) {}
