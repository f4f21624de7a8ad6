/** Decides what runs next, and starts it. The relay's one lock is here, in {@code Scheduler}. */
@NullMarked
package io.cdioutbox.internal.relay.schedule;

import org.jspecify.annotations.NullMarked;
