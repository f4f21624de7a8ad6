/** JTA as the outbox uses it: its own transactions, and the steps that it adds to the end of any. */
@NullMarked
package io.cdioutbox.internal.transaction;

import org.jspecify.annotations.NullMarked;
