/** The platforms of GlassFish and of its fork Payara, which both need the server's internal services. */
@NullMarked
package io.cdioutbox.internal.platform.payara;

import org.jspecify.annotations.NullMarked;
