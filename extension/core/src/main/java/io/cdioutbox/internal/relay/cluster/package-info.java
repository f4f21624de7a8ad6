/** What nodes share: leases, the division of shards, moved handlers and wake-up messages. */
@NullMarked
package io.cdioutbox.internal.relay.cluster;

import org.jspecify.annotations.NullMarked;
