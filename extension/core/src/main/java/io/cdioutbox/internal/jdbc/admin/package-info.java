/** The queries and bulk changes for operators. Start at {@code PagedSelection}. */
@NullMarked
package io.cdioutbox.internal.jdbc.admin;

import org.jspecify.annotations.NullMarked;
