/** TODO */
@NullMarked
package io.cdioutbox.internal.relay.cluster;

import org.jspecify.annotations.NullMarked;
