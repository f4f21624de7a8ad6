/** What the extension learns of the application's beans and observers while CDI starts. */
@NullMarked
package io.cdioutbox.internal.cdi.discovery;

import org.jspecify.annotations.NullMarked;
