/** What durable and inline observers share: reading an observer's declaration, replacing it in CDI, and calling it. */
@NullMarked
package io.cdioutbox.internal.observer;

import org.jspecify.annotations.NullMarked;
