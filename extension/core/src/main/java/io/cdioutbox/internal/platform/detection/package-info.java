/** Chooses the platform of the server that the application runs on. */
@NullMarked
package io.cdioutbox.internal.platform.detection;

import org.jspecify.annotations.NullMarked;
