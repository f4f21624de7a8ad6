package io.cdioutbox.internal.cdi.validation;

import io.cdioutbox.Store;
import io.cdioutbox.StoreId;
import io.cdioutbox.internal.cdi.discovery.Discovery;
import io.cdioutbox.internal.cdi.discovery.DurableObserver;
import io.cdioutbox.internal.platform.Platform;
import io.cdioutbox.internal.runtime.Stores;
import io.cdioutbox.internal.settings.CoreSettings;
import io.cdioutbox.internal.settings.Settings;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** Finds the stores that are named but not declared, or declared twice. */
public record StoreChecks(Discovery discovery, Settings settings) {

    public List<String> problemsOfNames() {
        List<String> known = names();
        var problems = new ArrayList<String>();
        for (Discovery.StoreUse use : discovery.storeUses()) {
            if (use.onObserver()) {
                problems.add(
                        use.place() + ": @Store only chooses where a fired event is kept. Remove it from this observer."
                                + " To choose where a handler runs, use @Durable(store = \"" + use.store() + "\").");
            } else if (!known.contains(use.store())) {
                problems.add(use.place() + ": " + Stores.unknownStore(use.store(), known));
            }
        }
        for (DurableObserver observer : discovery.observers()) {
            observer.store()
                    .filter(store -> !known.contains(store.name()))
                    .ifPresent(store -> problems.add(observer + ": " + Stores.unknownStore(store.name(), known)));
        }
        return problems;
    }

    /** Two stores on the same tables would each deliver the other's events. Call it once the data sources are chosen. */
    public List<String> problemsOfDataSources(Platform platform) {
        var byTables = new HashMap<List<String>, String>();
        var problems = new ArrayList<String>();
        for (String store : names()) {
            String dataSource = platform.dataSourceName(store);
            String prefix = settings.get(CoreSettings.TABLE_PREFIX, StoreId.named(store));
            String other = byTables.putIfAbsent(List.of(dataSource, prefix.toLowerCase(Locale.ROOT)), store);
            if (other != null) {
                problems.add("outbox.store." + store + ".datasource: " + dataSource
                        + " is the data source of the store " + other + " too. Keep one name for it, or give " + store
                        + " a table-prefix of its own.");
            }
        }
        return problems;
    }

    private List<String> names() {
        return Stream.concat(Stream.of(Store.DEFAULT), settings.namedStores().keySet().stream())
                .toList();
    }
}
