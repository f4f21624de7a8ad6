/** TODO */
@NullMarked
package io.cdioutbox.internal.relay.read;

import org.jspecify.annotations.NullMarked;
