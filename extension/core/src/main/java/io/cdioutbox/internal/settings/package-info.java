/** Declares, reads and checks the settings. The rules are MicroProfile Config's, but the server need not have it. */
@NullMarked
package io.cdioutbox.internal.settings;

import org.jspecify.annotations.NullMarked;
