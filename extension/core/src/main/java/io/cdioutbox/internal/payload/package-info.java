/**
 * Converts events to stored payloads and back, by their stored names and versions, and checks event classes at
 * deployment. Start at {@link io.cdioutbox.internal.payload.EventCodec}.
 */
@NullMarked
package io.cdioutbox.internal.payload;

import org.jspecify.annotations.NullMarked;
