package io.cdioutbox.internal.jdbc.admin;

import io.cdioutbox.Filter;
import java.util.Set;

/**
 * A filter, with what only the application's classes can say about it.
 *
 * @param typeNames the stored names that the filter's type stands for, if it has one
 * @param ownSerializer whether payloads come from an {@code EventSerializer}, and so may be any text
 */
public record Criteria(Filter filter, Set<String> typeNames, boolean ownSerializer) {}
