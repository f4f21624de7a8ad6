/** The stored rows, and what the outbox needs of the database that holds them: statements, transactions and a clock. */
@NullMarked
package io.cdioutbox.internal.store;

import org.jspecify.annotations.NullMarked;
