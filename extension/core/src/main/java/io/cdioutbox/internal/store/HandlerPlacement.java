package io.cdioutbox.internal.store;

import io.cdioutbox.Ordering;

/** Where a handler's rows are kept. The ordering is never {@code AUTO}. */
public record HandlerPlacement(String handler, String queue, Ordering ordering) {}
