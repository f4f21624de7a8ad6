/** What reflection shows about event classes: their generic types, stored fields, constructors, names and versions. */
@NullMarked
package io.cdioutbox.internal.payload.type;

import org.jspecify.annotations.NullMarked;
