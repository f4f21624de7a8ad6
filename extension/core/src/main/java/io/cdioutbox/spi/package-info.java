/**
 * The parts of the outbox that an application or an add-on can replace, by providing a CDI bean of the interface's
 * type. No parameter or result may be null unless it is marked {@code @Nullable}.
 */
@NullMarked
package io.cdioutbox.spi;

import org.jspecify.annotations.NullMarked;
