/**
 * A transactional outbox for CDI. Put {@link io.cdioutbox.Durable} on an observer method, and its events are stored in
 * the transaction that fires them and delivered after the commit. Inject {@link io.cdioutbox.Outbox} for the rest.
 *
 * <p>No parameter or result in this package may be null unless it is marked {@code @Nullable}.
 */
@NullMarked
package io.cdioutbox;

import org.jspecify.annotations.NullMarked;
