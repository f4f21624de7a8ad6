/** The settings, read by MicroProfile Config's rules, and from its sources too where the server has it. */
@NullMarked
package io.cdioutbox.internal.settings;

import org.jspecify.annotations.NullMarked;
