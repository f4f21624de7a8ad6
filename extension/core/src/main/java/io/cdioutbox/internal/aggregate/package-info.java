/**
 * Fires the events of entities in the transaction that saves them.
 *
 * <p>JPA's callbacks cannot do that alone: none runs for an entity that is otherwise unchanged, and none shows a merge
 * the detached original. So each provider's own events report to {@link io.cdioutbox.internal.aggregate.AggregateTracker}.
 */
@NullMarked
package io.cdioutbox.internal.aggregate;

import org.jspecify.annotations.NullMarked;
