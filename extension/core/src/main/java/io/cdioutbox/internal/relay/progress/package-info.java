/** Detects stalls: due events that no node is delivering. */
@NullMarked
package io.cdioutbox.internal.relay.progress;

import org.jspecify.annotations.NullMarked;
