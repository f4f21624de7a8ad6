/** What happens at {@code fire}: an event becomes a row for each handler, in the caller's transaction. */
@NullMarked
package io.cdioutbox.internal.publish;

import org.jspecify.annotations.NullMarked;
