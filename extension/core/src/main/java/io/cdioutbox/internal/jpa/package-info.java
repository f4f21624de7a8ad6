/** Reaches the persistence contexts of Hibernate and EclipseLink, for which JPA has no API. */
@NullMarked
package io.cdioutbox.internal.jpa;

import org.jspecify.annotations.NullMarked;
