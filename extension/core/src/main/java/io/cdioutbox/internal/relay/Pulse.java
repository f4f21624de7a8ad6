package io.cdioutbox.internal.relay;

import java.util.List;

/**
 * What a node knows of itself without asking its store.
 *
 * @param worker false if it only fires
 * @param active whether it holds its lease and is not stopping
 * @param suspended whether its server is suspended
 * @param running the calls of handlers that are under way
 * @param stuck the handler's name for each call that has gone on past its timeout
 */
public record Pulse(boolean worker, boolean active, boolean suspended, int running, List<String> stuck) {}
