/**
 * What the outbox takes from the server: its data source, transactions and threads. Other packages use only {@link
 * io.cdioutbox.internal.platform.Platform}, which has one implementation for each server.
 */
@NullMarked
package io.cdioutbox.internal.platform;

import org.jspecify.annotations.NullMarked;
