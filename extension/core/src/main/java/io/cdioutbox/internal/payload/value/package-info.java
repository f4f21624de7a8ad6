/** Values apart from JSON: the text of each simple JDK value, and whether a copy is the same as its original. */
@NullMarked
package io.cdioutbox.internal.payload.value;

import org.jspecify.annotations.NullMarked;
