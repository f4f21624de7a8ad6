/** Wakes other nodes through PostgreSQL's LISTEN and NOTIFY. */
@NullMarked
package io.cdioutbox.internal.jdbc.notify;

import org.jspecify.annotations.NullMarked;
