/** What runs once at start: the migrations, and the probes of the data source. Start at {@code SchemaMigrations}. */
@NullMarked
package io.cdioutbox.internal.jdbc.schema;

import org.jspecify.annotations.NullMarked;
