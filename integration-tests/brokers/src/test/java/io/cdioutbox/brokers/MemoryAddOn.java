package io.cdioutbox.brokers;

import io.cdioutbox.BrokerMessage;
import io.cdioutbox.spi.Broker;
import io.cdioutbox.spi.BrokerAddOn;
import io.cdioutbox.spi.Setting;
import io.cdioutbox.spi.SettingValues;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;

/** A third party's add-on, for the tests of what is the same on every broker. */
public class MemoryAddOn implements BrokerAddOn {
    static final Map<String, List<BrokerMessage>> SENT = new ConcurrentHashMap<>();

    @Override
    public String scheme() {
        return "memory";
    }

    @Override
    public List<Setting<?>> settings() {
        return List.of();
    }

    @Override
    public Broker create(SettingValues settings, Set<String> destinations) {
        SENT.clear();
        destinations.forEach(name -> SENT.put(name, new CopyOnWriteArrayList<>()));
        return (name, messages) -> {
            if (name.equals("down")) {
                throw new IllegalStateException("The broker is down");
            }
            SENT.get(name).addAll(messages);
        };
    }
}
