/** Sends published events to the brokers that add-ons supply, and turns their messages back into events. */
@NullMarked
package io.cdioutbox.internal.cdi.broker;

import org.jspecify.annotations.NullMarked;
