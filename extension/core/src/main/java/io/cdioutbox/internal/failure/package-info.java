/** Reading exceptions safely, and logging failures that repeat. */
@NullMarked
package io.cdioutbox.internal.failure;

import org.jspecify.annotations.NullMarked;
