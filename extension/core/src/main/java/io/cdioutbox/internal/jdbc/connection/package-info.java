/** Runs statements on pooled connections, with a time limit on each wait. Start at {@code Jdbc}. */
@NullMarked
package io.cdioutbox.internal.jdbc.connection;

import org.jspecify.annotations.NullMarked;
