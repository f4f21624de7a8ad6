/**
 * Delivers stored rows to their handlers. It is plain Java, and is given its store, its clocks and its threads. This
 * package wires the sub-packages together, and holds what drives them: the heartbeat, the poll and dispatch.
 */
@NullMarked
package io.cdioutbox.internal.relay;

import org.jspecify.annotations.NullMarked;
