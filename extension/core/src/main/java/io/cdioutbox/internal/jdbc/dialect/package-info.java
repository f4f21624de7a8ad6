/** The SQL and the error codes that differ between databases. Start at {@code Dialect}. */
@NullMarked
package io.cdioutbox.internal.jdbc.dialect;

import org.jspecify.annotations.NullMarked;
