package io.cdioutbox.internal.handler;

import io.cdioutbox.internal.store.Row;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** The handlers of this node, by name and by alias. */
public final class HandlerRegistry {
    private final List<Handler> all;
    private final Map<String, Handler> byName = new HashMap<>();
    private final Set<String> queues = new TreeSet<>();

    public HandlerRegistry(Collection<Handler> handlers) {
        all = List.copyOf(handlers);
        for (Handler handler : all) {
            handler.names().forEach(name -> byName.put(name, handler));
            queues.add(handler.queue());
        }
    }

    public List<Handler> all() {
        return all;
    }

    public Set<String> queues() {
        return queues;
    }

    public Set<String> names() {
        return byName.keySet();
    }

    public List<Handler> in(String queue) {
        return all.stream().filter(handler -> handler.queue().equals(queue)).toList();
    }

    @Nullable
    public Handler named(String name) {
        return byName.get(name);
    }

    @Nullable
    public Handler of(Row row) {
        return byName.get(row.envelope().handler());
    }
}
