/** TODO */
@NullMarked
package io.cdioutbox.internal.relay.progress;

import org.jspecify.annotations.NullMarked;
