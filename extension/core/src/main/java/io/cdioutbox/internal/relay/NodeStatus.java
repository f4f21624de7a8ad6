package io.cdioutbox.internal.relay;

import java.util.List;

/**
 * What a node knows of itself without asking its store.
 *
 * @param worker false if it only fires
 * @param active whether it holds its lease and is not stopping
 * @param suspended whether its server is suspended
 * @param running the calls of handlers that are under way
 * @param atCeiling whether slow calls have taken every slot that the node may have, and a queue waits for one
 * @param stuck the handler's name for each call that has gone on past its timeout
 * @param stalls a sentence for each thing that has long kept due events waiting
 * @param braked the queues that the brake slows
 */
public record NodeStatus(
        boolean worker,
        boolean active,
        boolean suspended,
        int running,
        boolean atCeiling,
        List<String> stuck,
        List<String> stalls,
        List<String> braked) {}
