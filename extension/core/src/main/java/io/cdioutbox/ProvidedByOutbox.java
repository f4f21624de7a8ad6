package io.cdioutbox;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Marks a record that only the outbox constructs, or an interface that only the outbox implements. A later release may
 * add components at the end of such a record, and methods to such an interface. The existing methods stay.
 *
 * <p>So read the record through its accessors. Do not call its constructor, match it with a record pattern, or store it
 * in an event. In a test, use the test kit or a mocking library: a fake written by hand may stop compiling.
 */
@Documented
@Retention(RetentionPolicy.CLASS)
@Target(ElementType.TYPE)
public @interface ProvidedByOutbox {}
