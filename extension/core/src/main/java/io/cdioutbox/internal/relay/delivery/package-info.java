/** TODO */
@NullMarked
package io.cdioutbox.internal.relay.delivery;

import org.jspecify.annotations.NullMarked;
