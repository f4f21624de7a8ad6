/** The application as it was packaged: its directories and jars, their class files and their descriptors. */
@NullMarked
package io.cdioutbox.internal.classpath;

import org.jspecify.annotations.NullMarked;
