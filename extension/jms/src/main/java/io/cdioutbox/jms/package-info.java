/** Publishes events to a JMS broker, and reads its messages for {@link io.cdioutbox.Outbox#receive}. */
@NullMarked
package io.cdioutbox.jms;

import org.jspecify.annotations.NullMarked;
