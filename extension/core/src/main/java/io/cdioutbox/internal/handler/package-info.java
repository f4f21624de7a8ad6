/** A durable observer with its settings resolved, as the rest of the outbox sees it. */
@NullMarked
package io.cdioutbox.internal.handler;

import org.jspecify.annotations.NullMarked;
