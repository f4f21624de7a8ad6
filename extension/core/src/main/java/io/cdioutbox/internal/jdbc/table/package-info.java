/** The columns and rows of each table, and the statements on it that several callers need. */
@NullMarked
package io.cdioutbox.internal.jdbc.table;

import org.jspecify.annotations.NullMarked;
