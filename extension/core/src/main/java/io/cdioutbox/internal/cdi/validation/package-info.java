/** The checks that fail a deployment. Each problem gives its place and its remedy. */
@NullMarked
package io.cdioutbox.internal.cdi.validation;

import org.jspecify.annotations.NullMarked;
