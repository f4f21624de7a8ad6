/**
 * The store over plain JDBC. {@code Database} is the way in, and this package has the statements that fire, read and
 * acknowledge events. Imports point one way: this package; admin, archive, notify and schema; table; connection;
 * dialect; sql.
 */
@NullMarked
package io.cdioutbox.internal.jdbc;

import org.jspecify.annotations.NullMarked;
