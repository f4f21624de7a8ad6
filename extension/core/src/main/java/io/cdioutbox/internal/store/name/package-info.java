/** The rules by which events with a name replace each other, are cancelled and commit. It knows no SQL. */
@NullMarked
package io.cdioutbox.internal.store.name;

import org.jspecify.annotations.NullMarked;
