/** Publishes events to Kafka, and reads its messages for {@link io.cdioutbox.Outbox#receive}. */
@NullMarked
package io.cdioutbox.kafka;

import org.jspecify.annotations.NullMarked;
