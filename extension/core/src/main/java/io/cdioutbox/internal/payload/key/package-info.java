/** Finds the ordering key or the id of an event, and turns it into a text that is the same on every node. */
@NullMarked
package io.cdioutbox.internal.payload.key;

import org.jspecify.annotations.NullMarked;
