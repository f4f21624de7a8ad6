/** TODO */
@NullMarked
package io.cdioutbox.internal.relay.schedule;

import org.jspecify.annotations.NullMarked;
