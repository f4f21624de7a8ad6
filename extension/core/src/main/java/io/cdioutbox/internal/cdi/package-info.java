/** The portable extension. It wires the other packages together, and is the only one that knows them all. */
@NullMarked
package io.cdioutbox.internal.cdi;

import org.jspecify.annotations.NullMarked;
