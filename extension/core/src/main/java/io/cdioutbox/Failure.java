package io.cdioutbox;

/**
 * What the outbox stores about a failed attempt.
 *
 * @param exception the class name of what the handler threw, without the container's wrappers
 * @param trace its message and stack trace, shortened to 8,000 characters
 */
@ProvidedByOutbox
public record Failure(String exception, String trace) {}
