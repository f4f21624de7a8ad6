/** Starts and stops the outbox, without CDI: the services that all stores share, and a runtime for each store. */
@NullMarked
package io.cdioutbox.internal.runtime;

import org.jspecify.annotations.NullMarked;
