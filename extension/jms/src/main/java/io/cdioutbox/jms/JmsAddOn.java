package io.cdioutbox.jms;

import io.cdioutbox.spi.Broker;
import io.cdioutbox.spi.BrokerAddOn;
import io.cdioutbox.spi.Setting;
import io.cdioutbox.spi.SettingValues;
import java.util.List;
import java.util.Set;

/** Supplies the destinations {@code jms:<JNDI name>}. It is public only so that the outbox can load it. */
public final class JmsAddOn implements BrokerAddOn {
    static final Setting<String> CONNECTION_FACTORY = Setting.of("outbox.jms.connection-factory", text -> text);
    static final Setting<String> USER = Setting.of("outbox.jms.user", text -> text);
    static final Setting<String> PASSWORD = Setting.of("outbox.jms.password", text -> text);
    static final Setting<String> JNDI_FACTORY = Setting.of("outbox.jms.jndi.factory", text -> text);
    static final Setting<String> JNDI_URL = Setting.of("outbox.jms.jndi.url", text -> text);
    static final Setting<String> JNDI_FILE = Setting.of("outbox.jms.jndi.options-file", text -> text);

    /** Called by the outbox. */
    public JmsAddOn() {}

    @Override
    public String scheme() {
        return "jms";
    }

    @Override
    public List<Setting<?>> settings() {
        return List.of(CONNECTION_FACTORY, USER, PASSWORD, JNDI_FACTORY, JNDI_URL, JNDI_FILE);
    }

    @Override
    public Broker create(SettingValues settings, Set<String> destinations) {
        requireClass(
                "jakarta.jms.JMSContext",
                "cdi-outbox-jms needs Jakarta Messaging. Turn it on in the server (on WildFly, start with"
                        + " -c standalone-full.xml), or add the broker's client jar.");
        settings.find(JNDI_FACTORY)
                .ifPresent(name -> requireClass(
                        name, JNDI_FACTORY + ": there is no class " + name + ". Add the broker's client jar."));
        requireWith(settings, JNDI_URL, JNDI_FACTORY);
        requireWith(settings, JNDI_FILE, JNDI_FACTORY);
        requireWith(settings, PASSWORD, USER);
        requireWith(settings, USER, PASSWORD);
        return new JmsBroker(new JmsResources(settings));
    }

    private static void requireClass(String name, String problem) {
        try {
            Class.forName(name, false, JmsAddOn.class.getClassLoader());
        } catch (ClassNotFoundException e) {
            throw new IllegalArgumentException(problem, e);
        }
    }

    private static void requireWith(SettingValues settings, Setting<?> given, Setting<?> needed) {
        if (settings.find(given).isPresent() && settings.find(needed).isEmpty()) {
            throw new IllegalArgumentException(given + ": it needs " + needed + ". Set both, or neither.");
        }
    }
}
