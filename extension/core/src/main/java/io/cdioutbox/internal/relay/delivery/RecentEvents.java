package io.cdioutbox.internal.relay.delivery;

import java.util.LinkedHashMap;
import java.util.Map;

/** A map by delivery id, or by name, that drops its oldest entry beyond a limit, which bounds memory. */
public final class RecentEvents<V> extends LinkedHashMap<String, V> {
    private static final long serialVersionUID = 1;
    private static final int LIMIT = 10_000;

    @Override
    protected boolean removeEldestEntry(Map.Entry<String, V> eldest) {
        return size() > LIMIT;
    }
}
