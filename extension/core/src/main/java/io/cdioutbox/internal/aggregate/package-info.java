/**
 * Fires the events of entities in the transaction that saves them.
 *
 * <p>JPA's callbacks are not enough: none runs for an unchanged entity, and none is given the detached original of a
 * merge. So a listener for each provider's own events reports to
 * {@link io.cdioutbox.internal.aggregate.AggregateTracker}.
 */
@NullMarked
package io.cdioutbox.internal.aggregate;

import org.jspecify.annotations.NullMarked;
