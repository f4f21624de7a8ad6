/** Statements, conditions and stored text as plain values, and the translation of SQL errors. */
@NullMarked
package io.cdioutbox.internal.jdbc.sql;

import org.jspecify.annotations.NullMarked;
