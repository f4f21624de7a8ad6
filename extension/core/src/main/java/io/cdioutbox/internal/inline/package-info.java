/** Runs {@link io.cdioutbox.Inline} observers after the commit, before the caller continues. */
@NullMarked
package io.cdioutbox.internal.inline;

import org.jspecify.annotations.NullMarked;
