/** The request context and the propagated headers that application code runs in. */
@NullMarked
package io.cdioutbox.internal.context;

import org.jspecify.annotations.NullMarked;
