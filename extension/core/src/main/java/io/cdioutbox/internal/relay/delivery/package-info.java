/**
 * Makes one attempt: calls the handler, and stores the outcome. It runs on worker threads, outside the scheduler's
 * lock.
 */
@NullMarked
package io.cdioutbox.internal.relay.delivery;

import org.jspecify.annotations.NullMarked;
