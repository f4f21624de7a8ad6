/** The statements with which archival reads, moves and deletes old history and dead letters. */
@NullMarked
package io.cdioutbox.internal.jdbc.archive;

import org.jspecify.annotations.NullMarked;
