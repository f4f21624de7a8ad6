package io.cdioutbox.internal.inline;

import java.util.List;

/** One fired event and its inline observers, in the order of their priorities. */
record InlineEvent(Object event, List<InlineObserver> observers) {}
