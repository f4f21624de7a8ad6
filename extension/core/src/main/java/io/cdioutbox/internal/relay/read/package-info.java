/**
 * Reads a queue's rows into memory, in order. Each object here belongs to one queue's state, and so is guarded by the
 * scheduler's lock.
 */
@NullMarked
package io.cdioutbox.internal.relay.read;

import org.jspecify.annotations.NullMarked;
