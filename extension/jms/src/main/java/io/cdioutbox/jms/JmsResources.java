package io.cdioutbox.jms;

import static java.util.Objects.requireNonNull;

import io.cdioutbox.spi.SettingValues;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.Destination;
import jakarta.jms.JMSContext;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import javax.naming.Context;
import javax.naming.InitialContext;
import javax.naming.NamingException;

/**
 * Finds the connection factory and the destinations in JNDI. It looks each up at its first use, because a server may bind
 * an application's own resources only after CDI has started. Its own lock guards what it has found.
 */
final class JmsResources {
    /** In an EAR, a worker's thread may have no {@code java:comp}. The other two are WildFly's and Payara's own. */
    private static final List<String> DEFAULT_FACTORY = List.of(
            "java:comp/DefaultJMSConnectionFactory",
            "java:jboss/DefaultJMSConnectionFactory",
            "jms/__defaultConnectionFactory");

    private final Properties environment = new Properties();
    private final List<String> factoryNames;
    private final Optional<String> user;
    private final Optional<String> password;
    private final Map<List<String>, Object> found = new HashMap<>();

    JmsResources(SettingValues settings) {
        settings.find(JmsAddOn.JNDI_FILE).map(JmsResources::load).ifPresent(environment::putAll);
        settings.find(JmsAddOn.JNDI_FACTORY).ifPresent(name -> environment.put(Context.INITIAL_CONTEXT_FACTORY, name));
        settings.find(JmsAddOn.JNDI_URL).ifPresent(url -> environment.put(Context.PROVIDER_URL, url));
        factoryNames = settings.find(JmsAddOn.CONNECTION_FACTORY)
                .map(List::of)
                .orElse(isTheServers() ? DEFAULT_FACTORY : List.of("ConnectionFactory"));
        user = settings.find(JmsAddOn.USER);
        password = settings.find(JmsAddOn.PASSWORD);
    }

    private static Properties load(String path) {
        try (var reader = Files.newBufferedReader(Path.of(path))) {
            var file = new Properties();
            file.load(reader);
            return file;
        } catch (IOException | IllegalArgumentException e) {
            throw new IllegalArgumentException(
                    JmsAddOn.JNDI_FILE + ": it cannot be read (" + e
                            + "). Give the absolute path of a properties file in UTF-8.",
                    e);
        }
    }

    /** Opens a context, which the caller must close. A server's factory pools the connections. */
    JMSContext connect() {
        ConnectionFactory factory = find(
                ConnectionFactory.class, factoryNames, "Set " + JmsAddOn.CONNECTION_FACTORY + " to the name of one.");
        return user.isPresent() ? factory.createContext(user.get(), password.orElseThrow()) : factory.createContext();
    }

    Destination destination(String name) {
        return find(
                Destination.class,
                List.of(name),
                "Define a JMS queue or topic with that name. In an EAR, the name must be a global one.");
    }

    private synchronized <T> T find(Class<T> type, List<String> names, String remedy) {
        return type.cast(found.computeIfAbsent(names, unused -> lookUp(type, names, remedy)));
    }

    private Object lookUp(Class<?> type, List<String> names, String remedy) {
        var missing =
                new IllegalStateException("JNDI has no " + type.getName() + " named " + names.get(0) + ". " + remedy);
        for (String name : names) {
            try {
                return type.cast(lookUp(name));
            } catch (NamingException | RuntimeException e) {
                if (missing.getCause() == null) {
                    missing.initCause(withoutUrl(e));
                }
            }
        }
        throw missing;
    }

    @SuppressWarnings("BanJNDI") // The names come from the application's own code and settings.
    private Object lookUp(String name) throws NamingException {
        var context = new InitialContext(environment);
        try {
            return requireNonNull(context.lookup(name));
        } finally {
            context.close();
        }
    }

    /** A provider may quote a URL that it cannot parse, and the URL may hold a password. Any option may be a URL. */
    private Exception withoutUrl(Exception failure) {
        return environment.keySet().stream().anyMatch(option -> !option.equals(Context.INITIAL_CONTEXT_FACTORY))
                ? new NamingException(failure.getClass().getName() + ". Also check " + JmsAddOn.JNDI_URL + " and "
                        + JmsAddOn.JNDI_FILE + '.')
                : failure;
    }

    private boolean isTheServers() {
        return environment.isEmpty();
    }

    /** Closes a factory that a client jar has made for this application alone. */
    synchronized void close() throws Exception {
        if (!isTheServers() && found.remove(factoryNames) instanceof AutoCloseable factory) {
            factory.close();
        }
    }
}
